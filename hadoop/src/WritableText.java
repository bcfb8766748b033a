package mrlab;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.Writable;

/** Shows a key or a value by its toString(), or by its fields if it has none: Sale(product=tea, amount=4). */
public final class WritableText {
  private WritableText() {}

  public static String of(Object value) {
    String text = String.valueOf(value);
    if (!(value instanceof Writable) || !text.startsWith(value.getClass().getName() + "@")) {
      return text;
    }
    if (value instanceof ArrayWritable array) {
      return Arrays.stream(array.get()).map(WritableText::of).collect(Collectors.joining(", ", "[", "]"));
    }
    StringJoiner fields = new StringJoiner(", ", value.getClass().getSimpleName() + "(", ")");
    for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
          fields.add(field.getName() + "=" + valueOf(field, value));
        }
      }
    }
    return fields.toString();
  }

  private static String valueOf(Field field, Object owner) {
    try {
      Object value = field.get(owner);
      if (value != null && value.getClass().isArray()) {
        String wrapped = Arrays.deepToString(new Object[] {value});
        return wrapped.substring(1, wrapped.length() - 1);
      }
      return of(value);
    } catch (IllegalAccessException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
