package mrlab.trials;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import mrlab.trials.Protocol.Place;

/** Reads a user's class file, with the JDK's copy of ASM. The one among Hadoop's libraries is too old for Java 8. */
final class Bytecode {
  private static final Map<Integer, String[]> ARITHMETIC = Map.of(
      Opcodes.FADD, new String[] {"add", "(FF)F"}, Opcodes.DADD, new String[] {"add", "(DD)D"},
      Opcodes.FSUB, new String[] {"subtract", "(FF)F"}, Opcodes.DSUB, new String[] {"subtract", "(DD)D"},
      Opcodes.FMUL, new String[] {"multiply", "(FF)F"}, Opcodes.DMUL, new String[] {"multiply", "(DD)D"},
      Opcodes.FDIV, new String[] {"divide", "(FF)F"}, Opcodes.DDIV, new String[] {"divide", "(DD)D"});

  private final String className;
  private final Map<String, Integer> firstLines = new HashMap<>();
  private final Set<String> called = new HashSet<>();
  private String sourceFile;

  Bytecode(Class<?> type) {
    className = type.getName();
    try (InputStream in = Program.openClassFile(type)) {
      new ClassReader(in.readAllBytes()).accept(new Reader(), ClassReader.SKIP_FRAMES);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Returns a method's first statement, or only the file if it has none. The name may end in a descriptor. */
  Place placeOf(String method) {
    return new Place(className, sourceFile, firstLines.getOrDefault(method, 0));
  }

  /** True if the class's own code calls a method of its own with this name. */
  boolean calls(String method) {
    return called.contains(method);
  }

  private final class Reader extends ClassVisitor {
    Reader() {
      super(Opcodes.ASM8);
    }

    @Override
    public void visitSource(String source, String debug) {
      sourceFile = source;
    }

    @Override
    public MethodVisitor visitMethod(int access, String method, String type, String signature, String[] exceptions) {
      return (access & Opcodes.ACC_BRIDGE) != 0 ? null : new MethodVisitor(Opcodes.ASM8) {
        @Override
        public void visitLineNumber(int line, Label start) {
          firstLines.putIfAbsent(method, line);
          firstLines.putIfAbsent(method + type, line);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
          if (owner.replace('/', '.').equals(className)) {
            called.add(name);
          }
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
          for (Object argument : arguments) {
            if (argument instanceof Handle target) {
              called.add(target.getName());
            }
          }
        }
      };
    }
  }

  /** Returns a class that tells StaticFields of each use of one, and leaves its arithmetic to Arithmetic. */
  static byte[] watched(byte[] code, Predicate<String> isOwn) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    new ClassReader(code).accept(new ClassVisitor(Opcodes.ASM8, writer) {
      @Override
      public MethodVisitor visitMethod(int access, String method, String type, String signature, String[] exceptions) {
        MethodVisitor next = super.visitMethod(access, method, type, signature, exceptions);
        // A class's initialiser runs in every task, so what it sets is the same in all.
        return method.equals("<clinit>") ? next : new MethodVisitor(Opcodes.ASM8, next) {
          @Override
          public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            String ownerName = owner.replace('/', '.');
            if ((opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC) && isOwn.test(ownerName)) {
              super.visitLdcInsn(ownerName + "#" + name);
              String report = opcode == Opcodes.GETSTATIC ? "reading" : "writing";
              super.visitMethodInsn(
                  Opcodes.INVOKESTATIC, "mrlab/trials/StaticFields", report, "(Ljava/lang/String;)V", false);
            }
            super.visitFieldInsn(opcode, owner, name, descriptor);
          }

          @Override
          public void visitInsn(int opcode) {
            String[] call = ARITHMETIC.get(opcode);
            if (call == null) {
              super.visitInsn(opcode);
            } else {
              super.visitMethodInsn(Opcodes.INVOKESTATIC, "mrlab/trials/Arithmetic", call[0], call[1], false);
            }
          }
        };
      }
    }, 0);
    return writer.toByteArray();
  }
}
