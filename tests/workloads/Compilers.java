import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;

/** javac in a loop, beside a Scala compiler that is loaded afresh after as many seconds as the argument says.
 *  After a line of input both end their work, and it prints RESTING. */
public class Compilers {
    static volatile boolean resting;

    public static void main(String[] arguments) throws Exception {
        new Thread(() -> {
            try {
                while (System.in.available() == 0) JavacLoop.compileFor(1);
                resting = true;
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }).start();
        String[] paths = System.getProperty("java.class.path").split(File.pathSeparator);
        URL[] urls = new URL[paths.length];
        for (int i = 0; i < paths.length; i++) urls[i] = new File(paths[i]).toURI().toURL();
        while (true) {
            try (URLClassLoader loader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent())) {
                loader.loadClass("ScalacLoop").getMethod("main", String[].class).invoke(null, (Object) arguments);
                if (resting) {
                    System.out.println("RESTING");
                    Thread.sleep(Long.MAX_VALUE);
                }
            }
        }
    }
}
