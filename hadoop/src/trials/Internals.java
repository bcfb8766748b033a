package mrlab.trials;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Reaches the few methods of Hadoop that a trial needs and that are not public. */
final class Internals {
  private Internals() {}

  /** Returns the first method with this name and number of parameters in the class or its ancestors, or null. */
  static Method method(Class<?> owner, String name, int parameters) {
    for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == parameters) {
          method.setAccessible(true);
          return method;
        }
      }
    }
    return null;
  }

  @SuppressWarnings("unchecked")
  static <T> T call(Object target, String name, Object... arguments) throws Exception {
    try {
      return (T) method(target.getClass(), name, arguments.length).invoke(target, arguments);
    } catch (InvocationTargetException error) {
      throw error.getCause() instanceof Exception cause ? cause : error;
    }
  }

  /** Implements one of Hadoop's large protocols, of which a trial uses a few methods. */
  static <T> T implement(Class<T> protocol, InvocationHandler handler) {
    return protocol.cast(Proxy.newProxyInstance(protocol.getClassLoader(), new Class<?>[] {protocol}, handler));
  }
}
