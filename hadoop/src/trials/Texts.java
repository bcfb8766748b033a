package mrlab.trials;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import mrlab.WritableText;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.GenericWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;

/** Turns the user's objects into text, to show them or to tell whether they have changed. */
final class Texts {
  private static final int LONGEST = 2000;
  private static final int DEEPEST = 50;

  private Texts() {}

  /** Returns what a learner would call a key or a value: its toString(), or its fields if it has none of its own. */
  static String of(Object object) {
    if (object == null || object instanceof NullWritable) {
      return null;
    }
    try {
      return shortened(WritableText.of(object));
    } catch (RuntimeException | StackOverflowError brokenToString) {
      return shortened(state(object));
    }
  }

  static String shortened(String text) {
    return text.length() > LONGEST ? text.substring(0, text.offsetByCodePoints(LONGEST, -1)) + "…" : text;
  }

  /** True if the class has a method of this name, with no parameters, that is not Object's. */
  static boolean overrides(Class<?> type, String method) {
    try {
      return type.getMethod(method).getDeclaringClass() != Object.class;
    } catch (NoSuchMethodException absent) {
      return false;
    }
  }

  /** Returns all that an object holds, and runs none of the user's code for it. Sets and maps are sorted. */
  static String state(Object object) {
    return state(object, Collections.newSetFromMap(new IdentityHashMap<>()));
  }

  private static String state(Object object, Set<Object> enclosing) {
    if (object == null) {
      return "null";
    }
    if (enclosing.size() > DEEPEST || !enclosing.add(object)) {
      return "…";
    }
    try {
      return contents(object, enclosing);
    } finally {
      enclosing.remove(object);
    }
  }

  private static String contents(Object object, Set<Object> enclosing) {
    List<String> items = new ArrayList<>();
    if (object instanceof Enum<?> constant) {
      return constant.name();
    } else if (object instanceof ArrayWritable array) {
      return state(array.get(), enclosing);
    } else if (object instanceof GenericWritable generic) {
      return state(generic.get(), enclosing);
    } else if (object instanceof Map<?, ?> map) {
      map.forEach((key, value) -> items.add(state(key, enclosing) + "=" + state(value, enclosing)));
      Collections.sort(items);
    } else if (object instanceof Collection<?> collection) {
      collection.forEach(item -> items.add(state(item, enclosing)));
      if (object instanceof Set) {
        Collections.sort(items);
      }
    } else if (object.getClass().isArray()) {
      for (int index = 0; index < Array.getLength(object); index++) {
        items.add(state(Array.get(object, index), enclosing));
      }
    } else if (Program.isOwn(object.getClass())
        || (Program.isInJars(object.getClass()) && object instanceof Writable)) {
      for (Class<?> type = object.getClass(); Program.isInJars(type); type = type.getSuperclass()) {
        for (Field field : type.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && field.trySetAccessible()) {
            items.add(field.getName() + "=" + state(valueOf(field, object), enclosing));
          }
        }
      }
      return object.getClass().getSimpleName() + "(" + String.join(", ", items) + ")";
    } else {
      return isPlainValue(object) ? object.toString() : "a " + object.getClass().getSimpleName();
    }
    return items.toString();
  }

  /** The text of any other object, such as a logger or a formatter, may change though the program has not set it. */
  private static boolean isPlainValue(Object object) {
    return object instanceof Number || object instanceof CharSequence || object instanceof Boolean
        || object instanceof Character || object instanceof AtomicBoolean || object instanceof Path
        || (object instanceof Writable && !(object instanceof Configuration)
            && overrides(object.getClass(), "toString"));
  }

  static Object valueOf(Field accessibleField, Object owner) {
    try {
      return accessibleField.get(owner);
    } catch (IllegalAccessException error) {
      throw new IllegalStateException(error);
    }
  }
}
