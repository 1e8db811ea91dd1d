/** As -Djava.system.class.loader, it prints STARTING and holds up the JVM's start until there is input. */
public class SlowStart extends ClassLoader {
    public SlowStart(ClassLoader parent) throws Exception {
        super(parent);
        System.out.println("STARTING");
        System.in.read();
    }
}
