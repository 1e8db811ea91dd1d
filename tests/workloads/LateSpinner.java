import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Starts so many idle threads. One more, "late-riser", sleeps until a line of input and then spins. */
public class LateSpinner {
    public static void main(String[] arguments) throws Exception {
        CountDownLatch alarm = new CountDownLatch(1);
        for (int i = Integer.parseInt(arguments[0]); i > 0; i--)
            new Thread(() -> { while (true) LockSupport.park(); }).start();
        new Thread(() -> {
            while (alarm.getCount() > 0)
                LockSupport.parkNanos(200_000_000);
            Spinner.spin();
        }, "late-riser").start();
        System.out.println("READY");
        System.in.read();
        alarm.countDown();
    }
}
