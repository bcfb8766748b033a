package mrlab.trials;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import mrlab.trials.Protocol.Place;
import mrlab.trials.Protocol.Remark;

/** Collects the loops that never got a value, for any key, because an earlier loop had taken them all. */
final class SecondLoops {
  private final Map<String, Remark> late = new LinkedHashMap<>();
  private final Set<String> served = new HashSet<>();

  static String nameOf(Place loop) {
    return loop.className + ":" + loop.line;
  }

  synchronized void gotValues(Place loop) {
    served.add(nameOf(loop));
  }

  synchronized void cameTooLate(Place loop, Place earlierLoop, String role) {
    Remark remark = new Remark("second-loop", loop, Map.of("role", role));
    remark.otherPlace = earlierLoop;
    late.putIfAbsent(nameOf(loop), remark);
  }

  synchronized List<Remark> remarks() {
    return late.values().stream().filter(remark -> !served.contains(nameOf(remark.place))).toList();
  }
}
