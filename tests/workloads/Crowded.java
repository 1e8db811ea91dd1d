import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.LinkedList;

/** Fills its heap until only so many megabytes are left, and then answers lines as Idle does. */
public class Crowded {
    static final LinkedList<byte[]> KEPT = new LinkedList<>();

    public static void main(String[] arguments) throws Exception {
        Runtime runtime = Runtime.getRuntime();
        long left = Long.parseLong(arguments[0]) << 20;
        for (int round = 0; round < 3; round++) {
            while (runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory() > left)
                KEPT.add(new byte[8192]);
            System.gc();
        }
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; )
            System.out.println("ALIVE " + line);
    }
}
