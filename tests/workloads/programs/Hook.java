import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Its shutdown hook needs 7 s to save its work. */
public class Hook {
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(Hook::save));
    Files.writeString(Path.of("ready"), "");
    Thread.sleep(Long.MAX_VALUE);
  }

  private static void save() {
    try {
      Thread.sleep(7000);
      Files.writeString(Path.of("result"), "done\n");
    } catch (IOException | InterruptedException error) {
      throw new IllegalStateException(error);
    }
  }
}
