package mrlab.trials;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import mrlab.trials.Protocol.Place;
import org.apache.hadoop.mapreduce.ReduceContext.ValueIterator;

/** One key's values as a learner may imagine them: each in an object of its own, or there for a second loop. */
final class Values implements ValueIterator<Object> {
  private final Iterator<Object> hadoops;
  private final Stage stage;
  // This runs whenever Hadoop has read a further record into its key and its value.
  private final Runnable afterNext;
  // This is null unless a second loop is to get the values again.
  private final SecondLoops secondLoops;

  private final List<Object> handedOver = new ArrayList<>();
  private final Set<String> loopsSeen = new HashSet<>();
  private final Set<String> loopsWithValues = new HashSet<>();
  private boolean hasStarted;
  private Place finishedLoop;
  private Iterator<Object> again;

  Values(Iterator<Object> hadoops, Stage stage, SecondLoops secondLoops, Runnable afterNext) {
    this.hadoops = hadoops;
    this.stage = stage;
    this.secondLoops = secondLoops;
    this.afterNext = afterNext;
  }

  /** A loop is known by the line that calls this. A second loop is one that first asks after another has run out. */
  @Override
  public boolean hasNext() {
    boolean more = again != null ? again.hasNext() : hadoops.hasNext();
    Place place = secondLoops == null ? null : Program.currentPlace();
    if (place == null) {
      return more;
    }
    String loop = SecondLoops.nameOf(place);
    boolean isNew = loopsSeen.add(loop);
    if (more && again == null) {
      loopsWithValues.add(loop);
      secondLoops.gotValues(place);
    } else if (!more && isNew && finishedLoop != null) {
      secondLoops.cameTooLate(place, finishedLoop, stage.role);
      again = handedOver.iterator();
      return again.hasNext();
    } else if (!more && loopsWithValues.contains(loop)) {
      finishedLoop = place;
    }
    return more;
  }

  @Override
  public Object next() {
    if (again != null) {
      return stage.copyOf(again.next());
    }
    Object value = hadoops.next();
    if (hasStarted) {
      afterNext.run();
    }
    hasStarted = true;
    if (secondLoops != null) {
      handedOver.add(stage.copyOf(value));
    }
    return stage.handOver(value);
  }

  // A MarkableIterator needs the rest.

  @Override
  public void mark() throws IOException {
    ((ValueIterator<?>) hadoops).mark();
  }

  @Override
  public void reset() throws IOException {
    ((ValueIterator<?>) hadoops).reset();
  }

  @Override
  public void clearMark() throws IOException {
    ((ValueIterator<?>) hadoops).clearMark();
  }

  @Override
  public void resetBackupStore() throws IOException {
    ((ValueIterator<?>) hadoops).resetBackupStore();
  }
}
