/** A hot loop, `round`, with two small calls that C2 inlines. It runs for the seconds given, or until it is ended. */
public class HotCall {
    static volatile long result;

    static long mix(long x) {
        x ^= x >>> 33;
        x *= 0xff51afd7ed558ccdL;
        x ^= x >>> 29;
        return x * 0xc4ceb9fe1a85ec53L;
    }

    static long spread(long x) {
        return Long.rotateLeft(x, 17) * 31 + 7;
    }

    static long round(long x) {
        for (int i = 0; i < 1000; i++)
            x = spread(mix(x + i));
        return x;
    }

    public static void main(String[] arguments) {
        double seconds = arguments.length > 0 ? Double.parseDouble(arguments[0]) : 600;
        System.out.println("READY");
        for (long end = System.nanoTime() + (long) (seconds * 1e9); System.nanoTime() < end; )
            result = round(result);
    }
}
