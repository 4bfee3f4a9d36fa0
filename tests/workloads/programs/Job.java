import java.nio.file.Files;
import java.nio.file.Path;

/** A job with no shutdown hook, as job.py is. */
public class Job {
  public static void main(String[] arguments) throws Exception {
    Files.writeString(Path.of("ready"), "");
    while (!Files.exists(Path.of("stopping"))) Thread.sleep(50);
    Thread.sleep(7000);
    Files.writeString(Path.of("output"), "done\n");
  }
}
