package mrlab.trials;

/**
 * Does the floating-point arithmetic of the user's classes, and on request rounds it badly in one direction.
 *
 * <p>That shows how far rounding alone can move a result. An operation whose result is exact is never changed.
 */
public final class Arithmetic {
  // With 0, results are Java's own. Otherwise the sign is the direction, and the size chooses among sets of errors.
  static volatile int nudge;

  private Arithmetic() {}

  public static double add(double a, double b) {
    double sum = a + b;
    return nudge == 0 || (sum - a == b && sum - b == a) ? sum : nudged(sum);
  }

  public static double subtract(double a, double b) {
    return add(a, -b);
  }

  public static double multiply(double a, double b) {
    double product = a * b;
    return nudge == 0 || Math.fma(a, b, -product) == 0 ? product : nudged(product);
  }

  public static double divide(double a, double b) {
    double quotient = a / b;
    return nudge == 0 || Math.fma(quotient, b, -a) == 0 ? quotient : nudged(quotient);
  }

  public static float add(float a, float b) {
    return rounded(a + b, (double) a + b);
  }

  public static float subtract(float a, float b) {
    return add(a, -b);
  }

  public static float multiply(float a, float b) {
    return rounded(a * b, (double) a * b);
  }

  public static float divide(float a, float b) {
    return rounded(a / b, (double) a / b);
  }

  private static float rounded(float result, double precise) {
    boolean stays = nudge == 0 || result == precise || !Float.isFinite(result);
    return stays ? result : result + error(result) * Math.ulp(result);
  }

  private static double nudged(double result) {
    return Double.isFinite(result) ? result + error(result) * Math.ulp(result) : result;
  }

  /** Returns 2 to 9 units in the last place. Each number gets its own, so that a ratio of two moves as well. */
  private static int error(double result) {
    int mixed = (Double.hashCode(result) + Math.abs(nudge)) * 0x9E3779B9;
    return Integer.signum(nudge) * (2 + (mixed >>> 29));
  }
}
