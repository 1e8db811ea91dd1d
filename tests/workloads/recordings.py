"""Makes up flight recordings, in the layouts of writers that the tests cannot run."""

import struct

JDK_FRAMES = ["Interpreted", "JIT compiled", "Inlined", "Native"]
PROFILER_FRAMES = [*JDK_FRAMES, "C++", "Kernel", "C1 compiled"]
SECOND = 10**9
START = 1_700_000_000 * SECOND

# A field's type ends in * if it is a key into a pool, and in [] if it is an array.
SAMPLE = "startTime:long stackTrace:StackTrace* state:String"
HEAP = (
    "startTime:long codeBlobType:String startAddress:long reservedTopAddress:long "
    "unallocatedCapacity:long fullCount:int"
)
OLD_TRUFFLE, TRUFFLE = "org.graalvm.compiler.truffle.", "jdk.graal.compiler.truffle."
TRUFFLE_EVENTS = {
    "Compilation": "success:boolean compiledCodeSize:int",
    "CompilationFailure": "permanentFailure:boolean failureReason:String",
    "AssumptionInvalidation": "reason:String",
    "Deoptimization": "",
}
CALL_TARGETS = {
    OLD_TRUFFLE: "source:String rootFunction:String",
    TRUFFLE: "engineId:long id:long source:String rootFunction:String",
}
TYPES = {
    **dict.fromkeys(["boolean", "float", "int", "long", "java.lang.String"], ""),
    "java.lang.Class": "name:String",
    "jdk.types.FrameType": "description:String",
    "jdk.types.Method": "type:Class* name:String descriptor:String modifiers:int hidden:boolean",
    "jdk.types.StackFrame": "method:Method* lineNumber:int bytecodeIndex:int type:FrameType*",
    "jdk.types.StackTrace": "truncated:boolean frames:StackFrame[]",
}
EVENTS = {
    "jdk.ExecutionSample": SAMPLE,
    "jdk.ActiveSetting": "startTime:long name:String value:String",
    "jdk.JVMInformation": "startTime:long jvmName:String jvmVersion:String jvmArguments:String",
    "jdk.Compilation": "startTime:long duration:long method:Method* compileId:int compileLevel:int succeded:boolean",
    "jdk.CompilerStatistics": "startTime:long compileCount:int",
    "jdk.CodeCacheStatistics": HEAP,
    "jdk.CodeCacheFull": HEAP,
    "jdk.CodeCacheConfiguration": "startTime:long reservedSize:long",
    "datadog.ExecutionSample": f"{SAMPLE} weight:long",
    "datadog.MethodSample": f"{SAMPLE} weight:long",
    "datadog.ObjectSample": "startTime:long stackTrace:StackTrace* objectClass:Class* size:long weight:float",
    **{
        prefix + name: f"startTime:long duration:long {target} {fields}"
        for prefix, target in CALL_TARGETS.items()
        for name, fields in TRUFFLE_EVENTS.items()
    },
}


def integer(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + integer(value >> 7)


def encode(*values):
    def one(value):
        if isinstance(value, str):
            return b"\3" + integer(len(value.encode())) + value.encode()
        if isinstance(value, float):
            return struct.pack(">f", value)
        return value if isinstance(value, bytes) else integer(value)

    return b"".join(map(one, values))


def record(*values):
    """Its size is padded to four bytes, as HotSpot's often are."""
    body = encode(*values)
    size = len(body) + 4
    return bytes([size & 0x7F | 0x80, size >> 7 & 0x7F | 0x80, size >> 14 & 0x7F | 0x80, size >> 21]) + body


class Recording:
    """One chunk. It declares only the events that it is given."""

    def __init__(self, frame_types=JDK_FRAMES, major=2):
        self.frame_types, self.major = frame_types, major
        self.types = dict(TYPES)
        self.pools = {"FrameType": [encode(name) for name in frame_types], "Class": [], "Method": [], "StackTrace": []}
        self.events = b""

    def id_of(self, name):
        return 20 + next(i for i, known in enumerate(self.types) if f".{known}".endswith(f".{name}"))

    def constant(self, pool, *values):
        entry = encode(*values)
        if entry not in self.pools[pool]:
            self.pools[pool].append(entry)
        return self.pools[pool].index(entry) + 1

    def method(self, owner, name, descriptor="()V", modifiers=1):
        return self.constant("Method", self.constant("Class", owner), name, descriptor, modifiers, False)

    def stack(self, *frames, bci=0, truncated=False):
        """Each frame is a method and its type, from the innermost."""
        encoded = [encode(method, 1, bci, self.frame_types.index(kind) + 1) for method, kind in frames]
        return self.constant("StackTrace", truncated, len(frames), *encoded)

    def add(self, event, *values, at=0, times=1):
        self.types.setdefault(event, EVENTS[event])
        self.events += record(self.id_of(event), int(at * SECOND), *values) * times
        return self

    def spell(self, name):
        if self.major == 1 and name.startswith("jdk."):
            return "com.oracle." + name.replace("jdk.types.", "jfr.types.")
        return name

    def metadata(self):
        strings = {}

        def node(element, attributes, children=()):
            words = [element, *(str(word) for pair in attributes.items() for word in pair)]
            name, *pairs = (strings.setdefault(word, len(strings)) for word in words)
            return encode(name, len(attributes), *pairs, len(children), *children)

        def field(text):
            name, kind = text.split(":")
            form = {"constantPool": "true"} if "*" in kind else {"dimension": 1} if "[" in kind else {}
            return node("field", {"name": name, "class": self.id_of(kind.strip("*[]")), **form})

        def declare(name):
            parent = {"superType": "jdk.jfr.Event"} if name in EVENTS else {}
            attributes = {"name": self.spell(name), "id": self.id_of(name), **parent}
            return node("class", attributes, [field(text) for text in self.types[name].split()])

        region = node("region", {"locale": "en_US", "gmtOffset": 0})
        root = node("root", {}, [node("metadata", {}, [declare(name) for name in self.types]), region])
        return record(0, 0, 0, 1, len(strings), *strings, root)

    def checkpoint(self):
        pools = [
            encode(self.id_of(name), len(entries), *(encode(key, entry) for key, entry in enumerate(entries, 1)))
            for name, entries in self.pools.items()
            if entries
        ]
        return record(1, 0, 0, 0, 1, len(pools), *pools)

    def save(self, path):
        checkpoint, metadata = self.checkpoint(), self.metadata()
        checkpoint_at = 68 + len(self.events)
        metadata_at = checkpoint_at + len(checkpoint)
        figures = [metadata_at + len(metadata), checkpoint_at, metadata_at, START, 60 * SECOND, 0, SECOND]
        header = struct.pack(">4sHH7QI", b"FLR", self.major, 0, *figures, 1)
        path.write_bytes(header + self.events + checkpoint + metadata)
        return path
