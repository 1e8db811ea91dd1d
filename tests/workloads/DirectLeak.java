import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Leaks direct buffers at about 40M a second, up to 600M or as many megabytes as its argument says. Then it prints
 * HOLDING. A JVM allows as much direct memory as heap, so -Xmx or -XX:MaxDirectMemorySize must be above that.
 * With a second argument, it first waits for input.
 */
public class DirectLeak {
    static final int STEP_MEGABYTES = 4;
    static final List<ByteBuffer> KEPT = new ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        int megabytes = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 600;
        System.out.println("READY");
        if (arguments.length > 1) System.in.read();
        while (KEPT.size() * STEP_MEGABYTES < megabytes) {
            KEPT.add(ByteBuffer.allocateDirect(STEP_MEGABYTES << 20)); // which writes zeros to every page
            Thread.sleep(97);
        }
        System.out.println("HOLDING");
        Thread.sleep(Long.MAX_VALUE);
    }
}
