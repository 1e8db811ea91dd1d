import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;

/** A stand-in for a faulty attach listener (JDK 16 or later). Its argument is "hang", "endless", or the reply;
 *  after one that ends in "dies" the JVM is killed. */
public class FalseListener {
    public static void main(String[] arguments) throws Exception {
        Path path = Path.of("/tmp/.java_pid" + ProcessHandle.current().pid());
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        server.bind(UnixDomainSocketAddress.of(path));
        path.toFile().deleteOnExit();
        System.out.println("READY");
        while (true) {
            try (SocketChannel client = server.accept()) {
                ByteBuffer request = ByteBuffer.allocate(2048);
                client.read(request);
                boolean version = new String(request.array()).contains("getversion");
                if (!version && arguments[0].equals("hang")) {
                    client.read(request);
                }
                client.write(ByteBuffer.wrap((version ? "-1\nnot recognized\n" : arguments[0]).getBytes()));
                if (!version && arguments[0].endsWith("dies")) {
                    new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
                }
                while (!version && arguments[0].equals("endless")) {
                    client.write(ByteBuffer.allocate(1 << 20));
                }
            } catch (java.io.IOException closed) {
                // jittop hung up, as it should
            }
        }
    }
}
