/** Does all its work in threads that end after a few milliseconds. */
public class ThreadChurn {
    static void work() {
        for (long end = System.nanoTime() + 5_000_000; System.nanoTime() < end; )
            Spinner.sink = Spinner.mix(Spinner.sink);
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println("READY");
        while (true) {
            Thread worker = new Thread(ThreadChurn::work, "brief");
            worker.start();
            worker.join();
        }
    }
}
