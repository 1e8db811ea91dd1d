import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * The program behind `jittop demo`. It keeps loading a class whose one method is very costly for C2 to compile. Its
 * argument is `long` for a compile that lasts until somebody stops it, or `short` for one that soon ends by itself.
 */
public class Demo {
    static final int FIELDS = 320;
    static final int LONG_DEPTH = 200;
    static final int SHORT_DEPTH = 60;
    static final int LAMBDA_DEPTH = 100;
    static final int CALM_SECONDS = 8;

    /**
     * Many fields change inside deeply nested loops. C2 grows steadily while it optimises those, and heeds a stop at
     * once. With a larger graph it would skip that phase.
     *
     * The lambda triples C2's own limit of nodes, and lifts a node ceiling. So it lies deep enough for the usual ceiling
     * to be hit first. Few calls enter the loops, or C2 would compile those one by one instead of the method.
     */
    static String hogSource(int depth) {
        StringBuilder fields = new StringBuilder();
        StringBuilder changes = new StringBuilder();
        for (int i = 0; i < FIELDS; i++) {
            fields.append("static int f").append(i).append(";");
            changes.append("f").append(i).append("++;");
        }
        StringBuilder loops = new StringBuilder();
        for (int i = 0; i < depth; i++) {
            loops.append("for (int i# = 0; i# < n; i#++) {".replace("#", Integer.toString(i)));
            if (i == LAMBDA_DEPTH) {
                loops.append("Runnable nothing = () -> {}; nothing.run();");
            }
        }
        return "public class Hog implements Runnable { int calls;" + fields
            + " static void hog(int n) {" + loops + changes + "}".repeat(depth) + " }"
            + " public void run() { for (int i = 0; i < 100; i++) hog(calls++ % 500 == 0 ? 1 : 0); } }";
    }

    static byte[] compile(String source) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        JavaFileManager files = new ForwardingJavaFileManager<JavaFileManager>(compiler.getStandardFileManager(null, null, null)) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("memory:///Hog.class"), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return bytes;
                    }
                };
            }
        };
        JavaFileObject file = new SimpleJavaFileObject(URI.create("memory:///Hog.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreErrors) {
                return source;
            }
        };
        if (!compiler.getTask(null, files, null, List.of("-proc:none"), null, List.of(file)).call()) {
            throw new IllegalStateException("Hog did not compile");
        }
        return bytes.toByteArray();
    }

    static final class FreshLoader extends ClassLoader {
        Runnable load(byte[] bytes) throws ReflectiveOperationException {
            return (Runnable) defineClass("Hog", bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    static boolean isCompilingHog() throws JMException {
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        Object queue = ManagementFactory.getPlatformMBeanServer().invoke(commands, "compilerQueue", null, null);
        return queue.toString().contains("Hog::hog");
    }

    static void runForASecond(Runnable hog) throws InterruptedException {
        for (int i = 0; i < 50; i++) {
            hog.run();
            Thread.sleep(20);
        }
    }

    public static void main(String[] arguments) throws Exception {
        byte[] hog = compile(hogSource(arguments[0].equals("long") ? LONG_DEPTH : SHORT_DEPTH));
        isCompilingHog(); // the first call loads many classes
        System.out.println("READY");
        while (true) {
            System.gc(); // unloads the last round's class, and with it the compiled code
            Runnable fresh = new FreshLoader().load(hog);
            // A round outlasts its compile, so there is never more than one, however many compiler threads there are.
            for (int calm = 0; calm < CALM_SECONDS; calm = isCompilingHog() ? 0 : calm + 1) {
                runForASecond(fresh);
            }
        }
    }
}
