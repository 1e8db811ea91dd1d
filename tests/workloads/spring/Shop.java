package shop;

import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * A Spring Boot service with two executors of one thread each, and a pool of connections. A line "orders N" or "mail N"
 * gives that executor N tasks that never end, and "connections N" takes N connections and keeps them.
 */
@SpringBootApplication(proxyBeanMethods = false)
@RestController
public class Shop {
    @GetMapping("/greeting")
    String greeting() {
        return "Welcome";
    }

    @Bean
    ThreadPoolTaskExecutor orders() {
        ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
        executor.setMaxPoolSize(1);
        executor.setQueueCapacity(50);
        executor.setDaemon(true);
        return executor;
    }

    /** Its queue has no bound. */
    @Bean
    ThreadPoolTaskExecutor mail() {
        ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
        executor.setDaemon(true);
        return executor;
    }

    public static void main(String[] arguments) throws Exception {
        SpringApplication application = new SpringApplication(Shop.class);
        application.setRegisterShutdownHook(false);
        ApplicationContext context = application.run(arguments);
        System.out.println("READY");

        Semaphore never = new Semaphore(0);
        List<Connection> kept = new ArrayList<>();
        for (Scanner input = new Scanner(System.in); input.hasNext(); ) {
            String name = input.next();
            int count = input.nextInt();
            for (int i = 0; i < count; i++) {
                if (name.equals("connections")) {
                    kept.add(context.getBean(DataSource.class).getConnection());
                } else {
                    context.getBean(name, ThreadPoolTaskExecutor.class).execute(never::acquireUninterruptibly);
                }
            }
            System.out.println("DONE " + name + " " + count);
        }
        System.exit(0);
    }
}
