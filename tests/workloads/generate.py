"""Java programs that are too long to keep as files."""


def hog(name="Hog", method="hog", locals_=330, calls=1250, prologue=""):
    """One method whose C2 compile takes hundreds of megabytes: many long locals live across many inlined calls.

    It prints READY, waits for a line on standard input, and then runs the method until it is ended.
    """
    loads = "".join(f"long v{i} = a[{i}];\n" for i in range(locals_))
    result = " ^ ".join(f"v{i}" for i in range(locals_))
    return f"""public class {name} {{
    static volatile long sink;
    static long[] d = new long[1024];
    static void leaf() {{ long[] a = d; sink = a[1] + a[2] + a[3]; }}
    static long {method}(long[] a) {{ {prologue} {loads} {"leaf();" * calls} return {result}; }}
    public static void main(String[] x) throws Exception {{
        System.out.println("READY");
        System.in.read();
        spin();
    }}
    static void spin() throws Exception {{
        while (true) {{ for (int i = 0; i < 1000; i++) sink = {method}(d); Thread.sleep(10); }}
    }}
}}
"""


def sources():
    return {
        "Hog": hog(),
        "Piglet": hog("Piglet", "small", 250, 600),
        "LambdaHog": hog("LambdaHog", prologue="Runnable r = () -> {}; r.run();"),
        "Hogs": """public class Hogs { public static void main(String[] x) throws Exception {
            System.out.println("READY");
            System.in.read();
            new Thread(() -> { try { Piglet.spin(); } catch (Exception e) { } }).start();
            Hog.spin();
        } }""",
    }
