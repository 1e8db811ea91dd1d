import java.nio.file.*;

/** Runs the Scala compiler, which must be on the class path, on a generated source for some seconds. */
public class ScalacLoop {
    static String source() {
        StringBuilder text = new StringBuilder("package p\nimport scala.collection.mutable\n");
        for (int i = 0; i < 12; i++)
            text.append(("sealed trait E#[+A] { def map[B](f: A => B): E#[B] = this match {"
                + " case L#(x) => L#(f(x)); case N#(l, r) => N#(l.map(f), r.map(f)) } }\n"
                + "case class L#[A](x: A) extends E#[A]\ncase class N#[A](l: E#[A], r: E#[A]) extends E#[A]\n"
                + "object O# { implicit val order: Ordering[L#[Int]] = Ordering.by(_.x)\n"
                + " def run[T: Numeric](xs: List[T]) = (for { x <- xs; y <- xs.indices if y > # } yield (y, L#(y)))"
                + ".groupBy(_._1).view.mapValues(_.map(_._2).sorted).to(mutable.ArrayBuffer) }\n").replace("#", "" + i));
        return text.toString();
    }

    public static void main(String[] arguments) throws Exception {
        Path file = Files.write(Paths.get("Work.scala"), source().getBytes("UTF-8"));
        String[] options = {"-usejavacp", "-d", Files.createDirectories(Paths.get("scala-out")).toString(), file.toString()};
        System.out.println("READY");
        for (long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000L; System.nanoTime() < end; )
            if (!(Boolean) Class.forName("scala.tools.nsc.Main").getMethod("process", String[].class).invoke(null, (Object) options))
                throw new IllegalStateException("the source did not compile");
        System.out.println("DONE");
    }
}
