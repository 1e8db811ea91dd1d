import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;

/** Logs through an appender that takes a minute a message. Each line on standard input logs 500 of them. */
public class SlowLog {
    public static void main(String[] arguments) throws Exception {
        AbstractAppender slow = new AbstractAppender("slow", null, null, true, null) {
            public void append(LogEvent event) {
                java.util.concurrent.locks.LockSupport.parkNanos(60_000_000_000L);
            }
        };
        slow.start();
        Logger logger = (Logger) LogManager.getRootLogger();
        logger.addAppender(slow);
        System.out.println("READY");
        for (java.util.Scanner input = new java.util.Scanner(System.in); input.hasNextLine(); input.nextLine())
            for (int i = 0; i < 500; i++)
                logger.error("message");
    }
}
