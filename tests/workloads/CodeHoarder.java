import java.util.*;
import java.util.function.LongUnaryOperator;

/** Fills the code cache with the code of ever more classes, and keeps all of it in use, so that none can be flushed. */
public class CodeHoarder {
    public static void main(String[] args) throws Exception {
        String template = Unloader.template();
        List<LongUnaryOperator> kept = new ArrayList<>();
        System.out.println("READY");
        while (true) {
            for (int n = 0; n < 50 && kept.size() < 5000; n++) kept.add(Unloader.define(template, kept.size() + 1));
            for (LongUnaryOperator operator : kept)
                for (int i = 0; i < 50; i++) Unloader.sink = operator.applyAsLong(Unloader.sink);
        }
    }
}
