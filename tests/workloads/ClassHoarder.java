import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** Loads classes until the memory pool that its argument names is nearly full, and then answers lines as Idle does. */
public class ClassHoarder extends ClassLoader {
    static final List<Object> KEPT = new ArrayList<>();

    static class Filler {}

    static long room(MemoryPoolMXBean pool) {
        return pool.getUsage().getMax() - pool.getUsage().getCommitted();
    }

    public static void main(String[] arguments) throws Exception {
        byte[] filler = Files.readAllBytes(Paths.get(ClassHoarder.class.getResource("ClassHoarder$Filler.class").toURI()));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans())
            while (pool.getName().equals(arguments[0]) && room(pool) > 512 << 10)
                KEPT.add(new ClassHoarder().defineClass(null, filler, 0, filler.length));
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null; )
            System.out.println("ALIVE " + line);
    }
}
