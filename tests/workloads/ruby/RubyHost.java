import java.nio.file.Path;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;

/** A JVM that embeds TruffleRuby, and runs the one script that it is given. */
public class RubyHost {
    public static void main(String[] arguments) throws Exception {
        Source script = Source.newBuilder("ruby", Path.of(arguments[0]).toFile()).build();
        try (Context ruby = Context.newBuilder("ruby").allowAllAccess(true).build()) {
            ruby.eval(script);
        }
    }
}
