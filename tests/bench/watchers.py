"""What can watch a JVM, each with a switch. A watcher fails if it turns out not to have watched."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

from bench.measuring import OnTerminal, cpu_of
from bench.targets import JDK, jvm
from harness import JITTOP, rows, wait_for
from harness.java import tool

VERDICTS = ["It is not the JIT", "The JIT is still warming up", "The JIT is at fault"]
SETTLING_ROWS = 10


class Workload:
    """A JVM that runs Throughput, and logs its safepoints."""

    def __init__(self, work: Path, kind: str, *flags: str) -> None:
        self.work = work
        self.log = work / f"safepoints-{kind}.log"
        heap = ["-XX:+UseSerialGC", "-Xms512m", "-Xmx512m", "-Xmn64m"]
        logging = f"-Xlog:safepoint:file={self.log}::filecount=0"
        self.jvm = jvm(work, "Throughput", *heap, logging, *flags, arguments=[kind])
        self.pid = self.jvm.pid
        self.asked = 0
        self.safepoints_taken = 0

    def ask(self, line: str, seconds: float = 0) -> str:
        self.asked += 1
        self.jvm.send(line)
        time.sleep(seconds)
        answer = rf"^DONE {self.asked} (.*)\n"
        return wait_for(lambda: re.search(answer, self.jvm.output(), re.MULTILINE), self.jvm.output)[1]

    def measure(self, seconds: int) -> float:
        """Pieces of work a second."""
        return float(self.ask(f"measure {seconds * 1000}", seconds))

    def take_safepoints(self) -> list[str]:
        """The kind of each one since the last call."""
        kinds = re.findall(r'Safepoint "([^"]+)"', self.log.read_text())[self.safepoints_taken :]
        self.safepoints_taken += len(kinds)
        return kinds

    def end(self) -> None:
        self.jvm.end()


class Watcher:
    """This one does nothing, and so shows the noise."""

    name = "nothing"

    def __init__(self, target: Workload) -> None:
        self.target = target

    def prepare(self) -> None:
        """Does what is needed only once, and leaves it on."""

    def switch_on(self) -> None:
        """Returns once it has settled."""

    def switch_off(self) -> None:
        pass

    def cpu(self) -> float:
        """The seconds that its own process has used, while it is on."""
        return 0

    def prove(self, seconds: int) -> str:
        """What shows that it has watched for so long. It is off by then."""
        return "a control"

    def end(self) -> None:
        pass


class Console(Watcher):
    """It is started and ended, since the kernel would go on sampling the JVM for a console that is only stopped."""

    name = "jittop's console"

    def __init__(self, target: Workload) -> None:
        super().__init__(target)
        self.program: OnTerminal | None = None
        self.verdict = ""
        self.can_sample = False
        self.written_when_settled = 0

    def prepare(self) -> None:
        assert rows(self.target.jvm, "targets", "--no-attach")[0]["memory"], "jittop cannot read the JVM's memory"
        self.program = OnTerminal(JITTOP, self.target.jvm)
        self.verdict = wait_for(self.find_verdict, lambda: f"a verdict in {self.program.recent[-4000:]!r}")
        time.sleep(2)  # a verdict can come before the sample that finds the program busy
        self.can_sample = self.is_sampling()

    def find_verdict(self) -> str | None:
        self.program.process.send_signal(signal.SIGCONT)  # it then draws the whole screen, and not only the changes
        time.sleep(0.5)
        return next((verdict for verdict in VERDICTS if verdict.encode() in self.program.recent), None)

    def is_sampling(self) -> bool:
        return "[perf_event]" in Path(f"/proc/{self.program.pid}/maps").read_text()

    def holds_memory(self) -> bool:
        memory = Path(f"/proc/{self.target.pid}/mem")
        return any(os.path.realpath(fd) == str(memory) for fd in Path(f"/proc/{self.program.pid}/fd").iterdir())

    def switch_on(self) -> None:
        self.program = OnTerminal(JITTOP, self.target.jvm)
        time.sleep(1.2)  # its second sample finds the program busy
        wait_for(lambda: self.is_sampling() or not self.can_sample, "the console to sample the JVM")
        self.written_when_settled = self.program.written

    def switch_off(self) -> None:
        assert self.holds_memory(), "the console was not reading the JVM's memory"
        wait_for(lambda: self.program.written > self.written_when_settled, "the console to draw", 5)
        self.end()

    def cpu(self) -> float:
        return cpu_of(self.program.pid)

    def prove(self, seconds: int) -> str:
        sampling = "sampled its threads" if self.can_sample else "could NOT sample its threads"
        return f'read its memory, {sampling} and said "{self.verdict}"'

    def end(self) -> None:
        if self.program:
            self.program.end()


class Jstat(Watcher):
    """It is stopped and continued, so that the start of its own JVM is not held against it."""

    name = "jstat -compiler 1s"

    def __init__(self, target: Workload) -> None:
        super().__init__(target)
        self.program = OnTerminal(tool(JDK, "jstat"), "-compiler", target.pid, "1s")
        self.rows_when_settled = 0

    def count_rows(self) -> int:
        return len(re.findall(rb"^ *\d+ +\d+ +\d+ ", self.program.recent, re.MULTILINE))

    def prepare(self) -> None:
        wait_for(lambda: self.count_rows() >= SETTLING_ROWS, lambda: f"rows in {self.program.recent!r}")
        self.rows_when_settled = self.count_rows()

    def switch_on(self) -> None:
        self.program.process.send_signal(signal.SIGCONT)
        time.sleep(0.1)  # it prints the row that was overdue

    def switch_off(self) -> None:
        self.program.process.send_signal(signal.SIGSTOP)

    def cpu(self) -> float:
        return cpu_of(self.program.pid)

    def prove(self, seconds: int) -> str:
        printed = self.count_rows() - self.rows_when_settled
        assert printed >= 0.9 * seconds, f"jstat printed {printed} rows in {seconds} s"
        return f"printed {printed} rows"

    def end(self) -> None:
        self.switch_on()
        self.program.end()


class FlightRecording(Watcher):
    """The JVM starts and stops it itself, so that no jcmd takes a core."""

    name = "a default flight recording"

    def __init__(self, target: Workload) -> None:
        super().__init__(target)
        self.files: list[Path] = []

    def prepare(self) -> None:
        """The first recording discards compiled code."""
        self.switch_on()
        self.switch_off()
        self.switch_on()
        time.sleep(8)

    def switch_on(self) -> None:
        reply = self.target.ask("jfrStart name=cost settings=default")
        assert "Started recording" in reply, reply
        time.sleep(0.3)

    def switch_off(self) -> None:
        self.files.append(self.target.work / f"cost-{self.target.pid}-{len(self.files)}.jfr")
        self.target.ask(f"jfrStop name=cost filename={self.files[-1]}")
        time.sleep(0.2)

    def prove(self, seconds: int) -> str:
        joined = self.target.work / "cost.jfr"
        joined.write_bytes(b"".join(file.read_bytes() for file in self.files[1:]))
        summary = subprocess.check_output([tool(JDK, "jfr"), "summary", joined], text=True)
        samples = int(re.search(r"jdk\.ExecutionSample +(\d+)", summary)[1])
        assert samples >= seconds, f"the recordings have {samples} samples of {seconds} s"
        return f"recorded {samples} samples"
