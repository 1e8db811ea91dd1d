import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** The program behind `jittop demo`. It keeps loading a class whose one method is very costly for C2 to compile. */
public class Demo {
    static final int LOCALS = 330;
    static final int CALLS = 1250;
    static final long ROUND_MILLIS = 10000;

    /** Many long locals stay live across many inlined calls, just under HotSpot's limit of 8000 bytes a method. */
    static String hogSource() {
        StringBuilder loads = new StringBuilder();
        StringBuilder result = new StringBuilder("0");
        for (int i = 0; i < LOCALS; i++) {
            loads.append("long v").append(i).append(" = a[").append(i).append("];");
            result.append(" ^ v").append(i);
        }
        return "public class Hog implements Runnable {"
            + " static volatile long sink; static long[] data = new long[1024];"
            + " static void leaf() { long[] a = data; sink = a[1] + a[2] + a[3]; }"
            + " static long hog(long[] a) {" + loads + "leaf();".repeat(CALLS) + " return " + result + "; }"
            + " public void run() { for (int i = 0; i < 200; i++) sink = hog(data); } }";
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

    public static void main(String[] arguments) throws Exception {
        byte[] hog = compile(hogSource());
        System.out.println("READY");
        Thread.sleep(2000);
        while (true) {
            Runnable fresh = new FreshLoader().load(hog);
            for (long end = System.currentTimeMillis() + ROUND_MILLIS; System.currentTimeMillis() < end; ) {
                fresh.run();
                Thread.sleep(10);
            }
            System.gc(); // unloads the class, and with it the compiled code
        }
    }
}
