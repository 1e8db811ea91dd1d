"""Each fault that jittop claims to find in a JVM: how to bring it about, and what the right answer is."""

import contextlib
import re
import resource
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from bench.measuring import ending
from bench.targets import jvm
from harness import MIB, cgroups, ruby, wait_for
from harness.java import Jvm

RELEASES = (8, 11, 17, 21, 25)
RUBY_OF_RELEASE = {release: version for version, (release, _) in ruby.VERSIONS.items()}
LONG_ENOUGH = 600
SMALL_CACHE = "-XX:ReservedCodeCacheSize=3m"
CUTOFF = "-XX:PerMethodRecompilationCutoff"
COMPILE_TIME_LEVEL = 10
LONG_COMPILE = COMPILE_TIME_LEVEL + 1
MANY_NODES = ("-XX:MaxNodeLimit=400000", "-XX:NodeLimitFudgeFactor=8000")  # or JDK 11 gives up early
SECONDS_TO_FILL_CACHE = 10
GO = "first"  # Nest takes it for the method to run, and the others take any line
MEMORY_RULES = ("compile-memory", "compiler-memory")


class Scene(NamedTuple):
    target: object
    # Brings the fault about once jittop is watching. Without it, the fault is there before jittop starts.
    trigger: Callable[[], None] | None = None
    # The seconds after the trigger in which it is no fault yet.
    grace: float = 0


Staging = Callable[[Path, int], AbstractContextManager[Scene]]


class Fault(NamedTuple):
    name: str
    stage: Staging
    verdict: str
    rules: tuple[str, ...]  # a finding has one of these
    words: str  # a regular expression for the verdict's sentence
    releases: tuple[int, ...] = RELEASES
    # Releases on which it occurs, but the manual says that jittop cannot see it. It must still not mislead.
    unseen_on: tuple[int, ...] = ()


def running(main: str, *flags: str, arguments: tuple = (), after: str = "READY", head_start: float = 0) -> Staging:
    """A program that has the fault once it has printed `after`, and has then run for `head_start` seconds."""

    @contextlib.contextmanager
    def stage(work: Path, release: int) -> Iterator[Scene]:
        with ending(jvm(work, main, *flags, release=release, arguments=arguments)) as [target]:
            target.wait_to_print(after, 120)
            time.sleep(head_start)
            yield Scene(target)

    return stage


def triggered(main: str, *flags: str) -> Staging:
    """A program whose fault begins at a line of input."""

    @contextlib.contextmanager
    def stage(work: Path, release: int) -> Iterator[Scene]:
        with ending(jvm(work, main, *flags, release=release)) as [target]:
            yield Scene(target, lambda: target.send(GO))

    return stage


@contextlib.contextmanager
def long_compile(work: Path, release: int) -> Iterator[Scene]:
    """How long C2 takes over a method differs by release and machine. A compile that ends too soon fails the run."""
    main = "DeepNest" if release <= 11 else "Nest"
    with ending(jvm(work, main, "-XX:+PrintCompilation", *MANY_NODES, release=release)) as [target]:
        ended_too_soon = []
        look = threading.Timer(LONG_COMPILE, lambda: ended_too_soon.append(target.c2_is_done_with(f"{main}::first")))

        def trigger() -> None:
            target.send(GO)
            look.start()

        yield Scene(target, trigger, grace=COMPILE_TIME_LEVEL)
        look.join()
        assert ended_too_soon == [False], f"JDK {release} took under {LONG_COMPILE} s over {main}, which is no fault"


def killed(main: str, limit: int) -> Staging:
    """A program that outgrows its cgroup after a line of input."""

    @contextlib.contextmanager
    def stage(work: Path, release: int) -> Iterator[Scene]:
        with contextlib.contextmanager(cgroups.make_limited)() as cgroup:
            cgroups.kill_over(cgroup, limit)
            with ending(jvm(work, main, "-Xmx1g", release=release, wrapper=cgroups.inside(cgroup))) as [target]:
                yield Scene(target, lambda: target.send(GO))

    return stage


def crashed(main: str, *flags: str) -> Staging:
    """The hs_err file of a program that crashes after a line of input."""

    def leave_no_core() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    @contextlib.contextmanager
    def stage(work: Path, release: int) -> Iterator[Scene]:
        target = jvm(work, main, *flags, release=release, ready=None, preexec_fn=leave_no_core)
        target.process.communicate(b"go\n", timeout=120)
        yield Scene(work / f"hs_err_pid{target.pid}.log")

    return stage


def start_ruby(work: Path, release: int, script: str, *flags: str) -> Jvm:
    if not (work / "RubyHost.class").exists():
        ruby.build_host(work)
    engine = ruby.flags(RUBY_OF_RELEASE[release])
    return jvm(work, "RubyHost", *engine, *flags, release=release, arguments=[ruby.SCRIPTS / script], ready=None)


@contextlib.contextmanager
def recompiling_ruby(work: Path, release: int) -> Iterator[Scene]:
    """The JVM prints each compile of Truffle's, which shows when the storm has begun. That names no function."""
    endless = ["-Dpolyglot.engine.MaximumCompilations=-1", "-Dpolyglot.compiler.DeoptCycleDetectionThreshold=-1"]
    flags = ["-XX:+PrintCompilation", *(endless if release >= 25 else [])]
    with ending(start_ruby(work, release, "deopt_const.rb", *flags)) as [target]:
        thrown_away = re.compile(r"profiledPERoot.*made not entrant")
        wait_for(lambda: time.sleep(1) or len(thrown_away.findall(target.output())) >= 5, "Truffle's storm", 180)
        yield Scene(target)


@contextlib.contextmanager
def splitting_ruby(work: Path, release: int) -> Iterator[Scene]:
    log = work / f"splits{time.monotonic_ns()}.log"
    flags = ["-Dpolyglot.engine.TraceSplitting=true", f"-Dpolyglot.log.file={log}"]
    with ending(start_ruby(work, release, "split_eval.rb", *flags)) as [target]:
        wait_for(lambda: log.exists() and log.read_text().count("Array#map") >= 20, "the splits", 180)
        yield Scene(target)


# From JDK 11 on, a JVM starts more than one only for a long queue.
FIVE_C2_THREADS = [
    "-XX:CICompilerCount=8",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:-UseDynamicNumberOfCompilerThreads",
]
ABORTING = [
    "-XX:CompileCommand=compileonly,Hog::*",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+AbortVMOnCompilationFailure",
    "-XX:MaxNodeLimit=1000",
    "-XX:NodeLimitFudgeFactor=100",
]

OF_THE_JIT = [
    Fault("one compile takes the memory", triggered("Nest"), "at-fault", MEMORY_RULES, "Nest::first"),
    Fault(
        "several compiles take it together",
        triggered("Litter", *FIVE_C2_THREADS),
        "at-fault",
        MEMORY_RULES,
        "the compiler holds|Piglet::small",
    ),
    Fault(
        "a compile runs on and on",
        long_compile,
        "at-fault",
        ("compile-time",),
        "Nest::first",
    ),
    Fault("a compile gets the JVM killed", killed("Nest", 160 * MIB), "at-fault", ("target-ended",), "Nest::first"),
    Fault("a compile crashes the JVM", crashed("Hog", *ABORTING), "at-fault", ("jvm-crash",), "Hog::hog"),
    Fault(
        "a method recompiles for ever",
        running("DeoptStorm", arguments=(LONG_ENOUGH,)),
        "at-fault",
        ("deopt-storm",),
        "DeoptStorm::victim",
    ),
    Fault(
        "a method traps for ever",
        running("TrapLoop", f"{CUTOFF}=3", arguments=(LONG_ENOUGH,)),
        "at-fault",
        ("deopt-storm", "compile-abandoned"),
        "TrapLoop::",
        unseen_on=(8,),
    ),
    Fault(
        "C2 has given up on a method",
        running("TrapLoop", f"{CUTOFF}=0", arguments=(LONG_ENOUGH,)),
        "at-fault",
        ("compile-abandoned",),
        "TrapLoop::",
    ),
    Fault("a hot method is too large", running("Huge"), "at-fault", ("huge-method",), "Huge::big"),
    Fault(
        "a hot method is excluded",
        running("Spinner", "-XX:CompileCommand=exclude,Spinner::*"),
        "at-fault",
        ("interpreted-method",),
        "Spinner::mix",
    ),
    Fault("the compiler is switched off", running("Spinner", "-Xint"), "at-fault", ("compiler-off",), "switched off"),
    Fault(
        "the code cache is too small",
        running("JavacLoop", SMALL_CACHE, arguments=(LONG_ENOUGH,), head_start=SECONDS_TO_FILL_CACHE),
        "at-fault",
        ("code-cache", "compiler-stopped"),
        "code cache|compiler has stopped",
    ),
    Fault(
        "a full cache has stopped the compiler",
        running("JavacLoop", SMALL_CACHE, "-XX:-UseCodeCacheFlushing", arguments=(LONG_ENOUGH,), after="is full"),
        "at-fault",
        ("compiler-stopped",),
        "compiler has stopped",
    ),
    Fault(
        "a Ruby function recompiles for ever",
        recompiling_ruby,
        "at-fault",
        ("deopt-storm",),
        "Object#price",
        releases=tuple(RUBY_OF_RELEASE),
    ),
    Fault(
        "a Ruby function splits for ever",
        splitting_ruby,
        "at-fault",
        ("split-storm",),
        "Array#map",
        releases=tuple(RUBY_OF_RELEASE),
    ),
]

ELSEWHERE = [
    Fault("a thread spins", running("Spinner"), "clear", ("busy-thread",), "report-7"),
    Fault("the collector thrashes", running("GcThrash", "-Xmx64m"), "clear", ("busy-gc",), "garbage collection"),
    Fault("direct buffers leak", running("DirectLeak", "-Xmx1g"), "clear", ("memory-growth",), "direct buffers"),
    Fault("the heap leaks", triggered("HeapLeak", "-Xmx1g"), "clear", ("memory-growth",), "Java heap"),
    Fault("the heap gets the JVM killed", killed("HeapLeak", 160 * MIB), "clear", ("target-ended",), "killed"),
    Fault("native code crashes the JVM", crashed("Crasher"), "clear", ("jvm-crash",), "not the JIT"),
]

FAULTS = [*OF_THE_JIT, *ELSEWHERE]
