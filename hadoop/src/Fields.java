package mrlab;

import java.lang.reflect.Field;

/** Reaches the private fields of Java and Hadoop. */
public final class Fields {
  private Fields() {}

  /** The owner of a static field is its class. */
  @SuppressWarnings("unchecked")
  public static <T> T get(Object owner, String name) {
    try {
      return (T) find(owner, name).get(owner);
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }

  public static void set(Object owner, String name, Object value) {
    try {
      find(owner, name).set(owner, value);
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }

  /** Returns null if neither the owner's class nor a superclass has the field. */
  public static Field find(Object owner, String name) {
    Class<?> type = owner instanceof Class<?> itself ? itself : owner.getClass();
    for (; type != null; type = type.getSuperclass()) {
      try {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
      } catch (NoSuchFieldException inherited) {
        // It may be in the superclass.
      }
    }
    return null;
  }
}
