import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Does nothing, and answers each line on standard input by taking 3M more. */
public class Grower {
    static final List<ByteBuffer> KEPT = new ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            KEPT.add(ByteBuffer.allocateDirect(3 << 20)); // which writes zeros to every page
            System.out.print("GROWN ");
            System.out.println(line);
        }
    }
}
