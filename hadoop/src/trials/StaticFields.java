package mrlab.trials;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import mrlab.trials.Protocol.Place;
import mrlab.trials.Protocol.Remark;

/** Finds a static field that the driver or a task has changed, and that another of them then only reads. */
public final class StaticFields {
  private final Map<Actor, Map<String, Use>> uses = new LinkedHashMap<>();
  // This has the latest change of each field, by any actor.
  private final Map<String, Use> changes = new LinkedHashMap<>();
  private final Map<String, Remark> remarks = new LinkedHashMap<>();

  /** All that one actor does with one field. */
  private static final class Use {
    Actor actor;
    Field field;
    // This names the field by the class that declares it.
    String key;
    String initialValue;
    Place firstUse;
    Place firstWrite;
    // This is another actor's change that had been made when this one read the field, and where it read.
    Use missedChange;
    Place readAfterChange;
  }

  /** Bytecode makes the user's classes call this, with CLASS#FIELD. */
  public static void reading(String field) {
    DriverRun.current.staticFields.use(field, false);
  }

  public static void writing(String field) {
    DriverRun.current.staticFields.use(field, true);
  }

  private synchronized void use(String name, boolean writes) {
    Actor actor = Actor.current;
    Map<String, Use> own = uses.computeIfAbsent(actor, key -> new LinkedHashMap<>());
    if (!own.containsKey(name)) {
      own.put(name, null);
      // What a class's initialiser does through other methods is the same in every task too.
      if (StackWalker.getInstance().walk(frames -> frames.anyMatch(each -> each.getMethodName().equals("<clinit>")))) {
        own.remove(name);
        return;
      }
      own.put(name, firstUse(name, actor));
    }
    Use use = own.get(name);
    if (use == null) {
      return;
    }
    if (writes && use.firstWrite == null) {
      use.firstWrite = Program.currentPlace();
    }
    Use change = writes || use.missedChange != null ? null : changes.get(use.key);
    if (change != null && (change.actor.job != actor.job || !change.actor.name.equals(actor.name))) {
      use.missedChange = change;
      use.readAfterChange = Program.currentPlace();
    }
  }

  /** Returns null for a field that the compiler has made, or that cannot be found. */
  private static Use firstUse(String name, Actor actor) {
    String[] parts = name.split("#");
    try {
      for (Class<?> type = Class.forName(parts[0], true, actor.loader); type != null; type = type.getSuperclass()) {
        for (Field field : type.getDeclaredFields()) {
          if (field.getName().equals(parts[1]) && !field.isSynthetic() && field.trySetAccessible()) {
            Use use = new Use();
            use.actor = actor;
            use.field = field;
            use.key = type.getName() + "#" + field.getName();
            use.initialValue = valueOf(use);
            use.firstUse = Program.currentPlace();
            return use;
          }
        }
      }
    } catch (ClassNotFoundException absent) {
      // The user's own instruction is about to fail with that.
    }
    return null;
  }

  /** Looks at what an actor has changed. It is called when a task ends, and whenever the driver hands over or ends. */
  synchronized void settle(Actor actor) {
    Map<String, Use> own = actor.job == 0 ? uses.get(actor) : uses.remove(actor);
    for (Use use : own == null ? List.<Use>of() : new ArrayList<>(own.values())) {
      if (use == null) {
        continue;
      }
      if (!valueOf(use).equals(use.initialValue)) {
        changes.put(use.key, use);
        if (actor.job > 0) {
          DriverRun.current.reply.jobs.get(actor.job - 1).changedStatics
              .computeIfAbsent(actor.name, role -> new TreeSet<>()).add(use.field.getName());
        }
      } else if (use.missedChange != null && use.firstWrite == null && use.readAfterChange != null) {
        remarks.putIfAbsent(use.key, remarkOn(use));
      }
    }
  }

  synchronized List<Remark> remarks() {
    return new ArrayList<>(remarks.values());
  }

  private static Remark remarkOn(Use read) {
    Use change = read.missedChange;
    Remark remark = new Remark("static-field", read.readAfterChange, Map.of(
        "field", read.field.getName(),
        "value", Texts.shortened(read.initialValue),
        "reader", read.actor.name,
        "reader_job", Integer.toString(read.actor.job),
        "writer", change.actor.name,
        "writer_job", Integer.toString(change.actor.job)));
    remark.otherPlace = change.firstWrite != null ? change.firstWrite : change.firstUse;
    return remark;
  }

  private static String valueOf(Use use) {
    return Texts.state(Texts.valueOf(use.field, null));
  }
}
