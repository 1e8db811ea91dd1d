import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Does nothing, and answers each line on standard input with a garbage collection, which needs a safepoint. */
public class Idle {
    public static void main(String[] arguments) throws Exception {
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            System.gc();
            System.out.println("ALIVE " + line);
        }
    }
}
