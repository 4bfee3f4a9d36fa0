// Fetches a URL.
public class Fetch {
  public static void main(String[] arguments) throws Exception {
    java.net.URI.create(arguments[0]).toURL().openStream().readAllBytes();
  }
}
