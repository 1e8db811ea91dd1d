import java.util.concurrent.locks.LockSupport;

/** Starts so many idle threads, one of them under a compiler's name, and then one that runs Huge's method. */
public class Crowd {
    public static void main(String[] arguments) throws Exception {
        for (int i = Integer.parseInt(arguments[0]); i > 0; i--)
            new Thread(() -> { while (true) LockSupport.park(); }).start();
        new Thread(() -> { while (true) LockSupport.park(); }, "C2 CompilerThread7").start();
        new Thread(() -> { while (true) Huge.sink = Huge.big(Huge.sink); }).start();
        System.out.println("READY");
    }
}
