import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.ObjectName;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Repeats one piece of work on every core: `orders` or `javac`, as the argument says. It answers each line of input
 *  with "DONE", the line's number and a result. "measure MILLISECONDS" gives the pieces done a second over that time.
 *  Any other line is a diagnostic command, such as "jfrStart name=a". */
public class Throughput {
    static final Pattern ORDER = Pattern.compile("customer=(\\w+) items=(\\d+) cents=(\\d+)");
    static volatile Object result;

    /** A count with the time at which it was reached, so that no window holds a part of a piece. */
    static final class Progress {
        final long pieces;
        final long nanoseconds = System.nanoTime();

        Progress(long pieces) {
            this.pieces = pieces;
        }
    }

    static final class Worker extends Thread {
        final Supplier<Object> work;
        volatile Progress progress = new Progress(0);

        Worker(Supplier<Object> work) {
            this.work = work;
            setDaemon(true);
        }

        public void run() {
            while (true) {
                result = work.get();
                progress = new Progress(progress.pieces + 1);
            }
        }

        Progress awaitProgress(Progress since) throws InterruptedException {
            while (progress == since) {
                if (!isAlive()) throw new IllegalStateException("a worker has ended");
                Thread.sleep(10);
            }
            return progress;
        }
    }

    /** Prints, parses, adds up and sorts the same 2,000 orders. */
    static Object orders() {
        Random random = new Random(1);
        Map<String, Long> totals = new TreeMap<>();
        for (int i = 0; i < 2000; i++) {
            String line = "customer=c" + random.nextInt(300) + " items=" + random.nextInt(9) + " cents=" + random.nextInt(9999);
            Matcher order = ORDER.matcher(line);
            if (order.matches())
                totals.merge(order.group(1), Long.parseLong(order.group(2)) * Long.parseLong(order.group(3)), Long::sum);
        }
        List<Map.Entry<String, Long>> ranked = new ArrayList<>(totals.entrySet());
        ranked.sort(Map.Entry.comparingByValue());
        return ranked.toString();
    }

    /** Compiles the same source in memory. */
    static Supplier<Object> javac() {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        JavaFileManager files = new ForwardingJavaFileManager<JavaFileManager>(compiler.getStandardFileManager(null, null, null)) {
            public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("mem:///" + name), kind) {
                    public OutputStream openOutputStream() {
                        return new ByteArrayOutputStream();
                    }
                };
            }
        };
        JavaFileObject source = new SimpleJavaFileObject(URI.create("mem:///G1.java"), JavaFileObject.Kind.SOURCE) {
            public CharSequence getCharContent(boolean ignoringErrors) {
                return JavacLoop.gen(1);
            }
        };
        return () -> {
            StringWriter messages = new StringWriter();
            if (!compiler.getTask(messages, files, null, Arrays.asList("-proc:none"), null, Arrays.asList(source)).call())
                throw new IllegalStateException(messages.toString());
            return messages;
        };
    }

    static double measure(Worker[] workers, long milliseconds) throws InterruptedException {
        Progress[] before = Arrays.stream(workers).map(worker -> worker.progress).toArray(Progress[]::new);
        Thread.sleep(milliseconds);
        double rate = 0;
        for (int i = 0; i < workers.length; i++) {
            Progress after = workers[i].awaitProgress(before[i]);
            rate += (after.pieces - before[i].pieces) * 1e9 / (after.nanoseconds - before[i].nanoseconds);
        }
        return rate;
    }

    static String diagnose(String[] words) throws Exception {
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        Object[] options = {Arrays.copyOfRange(words, 1, words.length)};
        String[] signature = {String[].class.getName()};
        Object reply = ManagementFactory.getPlatformMBeanServer().invoke(commands, words[0], options, signature);
        return reply.toString().replace('\n', ' ');
    }

    public static void main(String[] arguments) throws Exception {
        Worker[] workers = new Worker[Runtime.getRuntime().availableProcessors()];
        for (int i = 0; i < workers.length; i++) {
            workers[i] = new Worker(arguments[0].equals("javac") ? javac() : Throughput::orders);
            workers[i].start();
        }
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        int number = 0;
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            Object answer = words[0].equals("measure") ? measure(workers, Long.parseLong(words[1])) : diagnose(words);
            System.out.println("DONE " + ++number + " " + answer);
        }
    }
}
