"""Java programs that are too long to keep as files."""

import random


def huge(name="Huge", later="big(sink)"):
    """Warms a method that is too large to compile, and then works out `later` until it is ended."""
    steps = "".join(f"x = x * {i + 3} ^ x >>> {i % 60 + 1};\n" for i in range(900))
    return f"""public class {name} {{
    static volatile long sink;
    static long big(long x) {{ {steps} return x; }}
    public static void main(String[] a) {{
        for (int i = 0; i < 2000; i++) sink = big(sink);
        System.out.println("READY");
        while (true) sink = {later};
    }}
}}
"""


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


def traps(name="TrapStorm", phase="p", branches=150):
    """Wakes one cold branch of `victim` every 60 ms. Its argument is how many seconds it runs."""
    tests = "".join(f"if (phase == {i}) x = x * {2 * i + 1} + 1;\n" for i in range(1, branches + 1))
    return f"""public class {name} {{
    static volatile int sink;
    static int victim(int phase, int x) {{ {tests} return x; }}
    static void batch(int p) {{ int s = 0; for (int i = 0; i < 1000; i++) s += victim(p, i); sink = s; }}
    public static void main(String[] a) {{
        long end = System.nanoTime() + Long.parseLong(a[0]) * 1_000_000_000L;
        System.out.println("READY");
        for (int p = 0; System.nanoTime() < end; p++)
            for (long until = System.nanoTime() + 60_000_000L; System.nanoTime() < until; ) batch({phase});
    }}
}}
"""


def trap_sites(cold=24):
    """With a low recompilation cutoff, `pick` traps for ever at two sites in turn. Its argument is seconds."""
    tests = "".join(f"if (site == {i}) x = x * {2 * i + 3} + 1;\n" for i in range(cold))
    return f"""public class TrapSites {{
    static volatile int sink;
    static int pick(int site, int x) {{ {tests} return x; }}
    static void run(int even, int odd, long nanos) {{
        for (long until = System.nanoTime() + nanos; System.nanoTime() < until; )
            for (int i = 0; i < 1000; i++) sink = pick(i % 2 == 0 ? even : odd, i);
    }}
    public static void main(String[] a) {{
        for (int site = 2; site < {cold}; site++) run(site, site, 60_000_000L);
        System.out.println("READY");
        run(0, 1, Long.parseLong(a[0]) * 1_000_000_000L);
    }}
}}
"""


LOOP_BODIES = [
    "for (int i = 0; i < n; i++) {{ if (k > {a}) b[i] += a[i] * {b}; else b[i] ^= a[n - 1 - i] >> {c}; s += b[i]; }}",
    "for (int i = 1; i < 8; i++) for (int j = i; j < n - i; j += {c}) {{ b[j] = b[j - i] + a[j] * {a}; s ^= b[j]; }}",
    "{{ int i = 0; while (true) {{ int t = a[i] + s; s = t * {b}; if (++i >= n) break; if ((t & 63) == {c}) break;"
    " b[i] += t; }} }}",
    "{{ int x = (s & 1023) | 1; while (x != 1) {{ x = x % 2 == 0 ? x / 2 : 3 * x + 1;"
    " if (x == {a}) break; s += x; }} }}",
    "for (long i = 0; i < n; i += {c}) {{ s += (int) (i * {a}) ^ a[(int) i]; if (s == {b}) continue; b[(int) i]--; }}",
    "for (int i = 1; i < 12; i++) {{ int v = b[i], j = i - 1;"
    " while (j >= 0 && b[j] > v + {c}) {{ b[j + 1] = b[j]; j--; }}"
    " b[j + 1] = v; s += j; }}",
    "{{ int i = {c}, t; do {{ t = a[i] ^ s; switch (t & 3) {{ case 0: s += {a}; break; case 1: i++; break;"
    " default: s -= t; }} i += 1 + (t & 1); }} while (i < n && t != {b}); s += t; }}",
]


def loops(methods=120):
    """Methods of several loops each, loaded afresh and checked for as many seconds as the argument says."""
    chance = random.Random(1)

    def loop():
        return chance.choice(LOOP_BODIES).format(
            a=chance.randint(2, 99), b=chance.randint(3, 999), c=chance.randint(1, 5)
        )

    kernels = "".join(
        f"static int m{i}(int[] a, int[] b, int n, int k) {{ int s = k; "
        + " ".join(loop() for _ in range(chance.randint(1, 5)))
        + " return s; }\n"
        for i in range(methods)
    )
    calls = "".join(f"for (int k = 0; k < 700; k++) s += m{i}(a, b, 48, k);\n" for i in range(methods))
    return f"""import java.net.*;
public class Loops {{
    {kernels}
    public static int round() {{
        int s = 0;
        int[] a = new java.util.Random(1).ints(48).toArray(), b = new int[48];
        {calls}
        return s;
    }}
    public static void main(String[] x) throws Exception {{
        URL[] here = {{Loops.class.getProtectionDomain().getCodeSource().getLocation()}};
        Object expected = round();
        System.out.println("READY");
        for (long end = System.nanoTime() + Long.parseLong(x[0]) * 1_000_000_000L; System.nanoTime() < end; )
            if (!expected.equals(new URLClassLoader(here, null).loadClass("Loops").getMethod("round").invoke(null)))
                throw new IllegalStateException("WRONG RESULT");
        System.out.println("DONE");
    }}
}}
"""


def nest(name="Nest", fields=320, depth=200):
    """Two methods whose C2 compiles last for many seconds, and heed a stop at once. Each line of input starts one."""
    loops = "".join(f"for (int i{i} = 0; i{i} < n; i{i}++) {{\n" for i in range(depth))
    changes = "".join(f"f{i}++; " for i in range(fields))
    body = f"Runnable r = () -> {{}}; r.run(); {loops} {changes} {'}' * depth}"
    return f"""public class {name} {{
    static int {", ".join(f"f{i}" for i in range(fields))};
    static void first(int n) {{ {body} }}
    static void second(int n) {{ {body} }}
    public static void main(String[] a) throws Exception {{
        java.io.BufferedReader input = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
        System.out.println("READY");
        for (String name = input.readLine(); ; name = input.ready() ? input.readLine() : name) {{
            for (int i = 0; i < 500; i++)
                if (name.equals("first")) first(i == 0 ? 1 : 0); else second(i == 0 ? 1 : 0);
            Thread.sleep(10);
        }}
    }}
}}
"""


def sources():
    return {
        "Nest": nest(),
        "DeepNest": nest("DeepNest", 440, 260),  # for JDK 8, which soon gives up on Nest
        "Loops": loops(),
        "Huge": huge(),
        "HugeOnce": huge("HugeOnce", "sink * 31 + 1"),
        "Hog": hog(),
        "TrapStorm": traps(),
        "TrapLoop": traps("TrapLoop", "p % 150"),  # with a low recompilation cutoff, it traps for ever
        "TrapSites": trap_sites(),
        "Piglet": hog("Piglet", "small", 250, 600),
        "LambdaHog": hog("LambdaHog", prologue="Runnable r = () -> {}; r.run();"),
        "Hogs": """public class Hogs { public static void main(String[] x) throws Exception {
            System.out.println("READY");
            System.in.read();
            new Thread(() -> { try { Piglet.spin(); } catch (Exception e) { } }).start();
            Hog.spin();
        } }""",
    }
