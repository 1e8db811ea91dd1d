import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;

/** After a line of input, runs five copies of Piglet. Given five C2 threads, their compiles add up, though none is large. */
public class Litter {
    static final int COPIES = 5;

    static void spinCopy() {
        URL[] classes = {Litter.class.getProtectionDomain().getCodeSource().getLocation()};
        try {
            Method spin = new URLClassLoader(classes, null).loadClass("Piglet").getDeclaredMethod("spin");
            spin.setAccessible(true);
            spin.invoke(null);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println("READY");
        System.in.read();
        for (int i = 0; i < COPIES; i++)
            new Thread(Litter::spinCopy).start();
    }
}
