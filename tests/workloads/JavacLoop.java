import javax.tools.*;
import java.io.*;
import java.net.URI;
import java.util.*;

/** Compiles generated sources in memory for some seconds, prints IDLE, and goes on as Idle. */
public class JavacLoop {
    static String gen(int n) {
        StringBuilder s = new StringBuilder("import java.util.*;import java.util.function.*;import java.util.stream.*;\npublic class G" + n + "<T extends Comparable<T>> {\n enum E{A,B,C} interface I<X>{X f(X x); default int g(){return 1;}}\n");
        for (int i = 0; i < 12; i++)
            s.append(" @Deprecated public <U> int m" + i + "(List<T> l, U u, E e, String t) throws Exception { int r=" + n + "; for (T x : l) r+=x.hashCode()*" + i
                + "; switch(e){case A: r++; break; default: r--;} switch(t){case \"a\": r^=3;} try (java.io.StringReader q=new java.io.StringReader(t+r)){r+=q.read();} catch(RuntimeException|Error z){r=0;} finally{r++;}"
                + " I<String> k=new I<String>(){public String f(String x){return x+t;}}; Map<String,List<Integer>> m=l.stream().map(Object::toString).collect(Collectors.groupingBy(y->y+u,Collectors.mapping(String::length,Collectors.toList()))); return r+m.size()+k.g(); }\n");
        return s.append("}").toString();
    }
    public static void main(String[] a) throws Exception {
        System.out.println("READY");
        System.out.println("IDLE after " + compileFor(Double.parseDouble(a[0])));
        Idle.main(a);
    }
    static int compileFor(double seconds) throws Exception {
        long end = System.nanoTime() + (long) (seconds * 1e9);
        JavaCompiler c = ToolProvider.getSystemJavaCompiler();
        JavaFileManager fm = new ForwardingJavaFileManager<JavaFileManager>(c.getStandardFileManager(null, null, null)) {
            public JavaFileObject getJavaFileForOutput(Location l, String n, JavaFileObject.Kind k, FileObject s) {
                return new SimpleJavaFileObject(URI.create("mem:///" + n), k) { public OutputStream openOutputStream() { return new ByteArrayOutputStream(); } };
            }
        };
        int n = 0;
        while (System.nanoTime() < end) {
            final String src = gen(++n);
            JavaFileObject f = new SimpleJavaFileObject(URI.create("mem:///G" + n + ".java"), JavaFileObject.Kind.SOURCE) { public CharSequence getCharContent(boolean b) { return src; } };
            c.getTask(new StringWriter(), fm, null, Arrays.asList("-proc:none", "-Xlint:all", "-g"), null, Arrays.asList(f)).call();
        }
        return n;
    }
}
