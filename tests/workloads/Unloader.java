import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.function.LongUnaryOperator;

/** Defines, runs and unloads classes without end. Each has a new number in its name and in its method's, so that the
 *  JVM frees their symbols and uses the memory again. Args: seconds. */
public class Unloader {
    static final String MARK = String.format("%08d", 0);
    static volatile long sink;

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static String template() throws IOException {
        try (InputStream in = Unloader.class.getResourceAsStream("/Unloaded_" + MARK + ".class")) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            for (int b; (b = in.read()) >= 0; ) out.write(b);
            return out.toString("ISO-8859-1");
        }
    }

    static LongUnaryOperator define(String template, int number) throws Exception {
        byte[] bytes = template.replace(MARK, String.format("%08d", number)).getBytes(StandardCharsets.ISO_8859_1);
        java.lang.reflect.Constructor<?> constructor = new Loader().define(bytes).getDeclaredConstructor();
        constructor.setAccessible(true);
        return (LongUnaryOperator) constructor.newInstance();
    }

    public static void main(String[] args) throws Exception {
        String template = template();
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000L;
        System.out.println("READY");
        for (int n = 1; System.nanoTime() < end; n++) {
            LongUnaryOperator operator = define(template, n);
            for (int i = 0; i < 20000; i++) sink = operator.applyAsLong(sink);
            if (n % 20 == 0) System.gc();
            Thread.sleep(10);
        }
    }
}

class Unloaded_00000000 implements LongUnaryOperator {
    static long work_00000000(long x) {
        for (int i = 0; i < 20; i++) x = x * 31 + i;
        return x;
    }

    public long applyAsLong(long x) { return work_00000000(x); }
}
