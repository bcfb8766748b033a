package mrlab.trials;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import mrlab.trials.Protocol.Place;
import mrlab.trials.Protocol.Remark;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Finds a method that was meant for Hadoop to call, and that nothing calls because its name or its types are off. */
final class Overrides {
  private Overrides() {}

  static void examine(Class<?> type, DriverRun run) {
    try {
      remarkOn(type, run);
    } catch (LinkageError missingClass) {
      // Hadoop will meet the same fault, and say what it is.
    }
  }

  private static void remarkOn(Class<?> type, DriverRun run) {
    boolean maps = Mapper.class.isAssignableFrom(type);
    if (!Program.isInJars(type) || !(maps || Reducer.class.isAssignableFrom(type))) {
      return;
    }
    List<Method> methods = new ArrayList<>();
    for (Class<?> each = type; Program.isInJars(each); each = each.getSuperclass()) {
      methods.addAll(Arrays.asList(each.getDeclaredMethods()));
    }
    Class<?> base = maps ? Mapper.class : Reducer.class;
    for (Method hadoops : base.getDeclaredMethods()) {
      if (hadoops.getName().equals("run") || methods.stream().anyMatch(method -> overrides(method, hadoops))) {
        continue;
      }
      for (Method method : methods) {
        if (isMeantFor(method, hadoops) && !isCalled(method, methods)) {
          Map<String, String> facts = Map.of(
              "written", signature(method.getName(), method.getGenericParameterTypes()),
              "wanted", signature(hadoops.getName(), wantedTypes(type, base, hadoops)),
              "method", hadoops.getName());
          Place place = new Bytecode(method.getDeclaringClass()).placeOf(method.getName());
          run.remark(method.toString(), new Remark("overrides-nothing", place, facts));
        }
      }
    }
  }

  /** The compiler adds a method with Hadoop's erased types to each class that overrides one. */
  private static boolean overrides(Method method, Method hadoops) {
    return method.getName().equals(hadoops.getName())
        && Arrays.equals(method.getParameterTypes(), hadoops.getParameterTypes());
  }

  private static boolean isMeantFor(Method method, Method hadoops) {
    if (method.isSynthetic()) {
      return false;
    }
    String name = method.getName().toLowerCase().replace("_", "");
    if (hadoops.getParameterCount() == 1) {
      // These are the older interface's names for setup() and cleanup().
      String oldName = hadoops.getName().equals("setup") ? "configure" : "close";
      return name.equals(hadoops.getName()) || (name.equals(oldName) && !Modifier.isPrivate(method.getModifiers()));
    }
    boolean canWrite = Arrays.stream(method.getParameterTypes())
        .anyMatch(each -> TaskAttemptContext.class.isAssignableFrom(each) || each == OutputCollector.class);
    return name.equals(hadoops.getName()) || (canWrite && method.getParameterCount() >= 3);
  }

  private static boolean isCalled(Method method, List<Method> methods) {
    return methods.stream().map(Method::getDeclaringClass).distinct()
        .anyMatch(owner -> new Bytecode(owner).calls(method.getName()));
  }

  private static Object[] wantedTypes(Class<?> type, Class<?> base, Method hadoops) {
    if (hadoops.getParameterCount() == 1) {
      return new Object[] {"Context"};
    }
    Class<?> child = type;
    while (child.getSuperclass() != base) {
      child = child.getSuperclass();
    }
    Type[] stated = child.getGenericSuperclass() instanceof ParameterizedType generic
        ? generic.getActualTypeArguments()
        : new Type[] {Object.class, Object.class};
    Object second = base == Mapper.class ? stated[1] : "Iterable<" + stated[1].getTypeName() + ">";
    return new Object[] {stated[0], second, "Context"};
  }

  /** Writes types as in source code, with no packages or enclosing classes. */
  private static String signature(String name, Object[] types) {
    return Arrays.stream(types)
        .map(type -> type instanceof Type each ? each.getTypeName() : type.toString())
        .map(text -> text.replaceFirst(".*\\.(Mapper|Reducer)<.*>\\$Context$", "Context"))
        .map(text -> text.replaceAll("(\\w+\\.)*(Mapper|Reducer)\\$", "$2.").replaceAll("([a-z]\\w*\\.|\\w+\\$)+", ""))
        .collect(Collectors.joining(", ", name + "(", ")"));
  }
}
