import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Reads payments such as "ann,2024-03-01,-12.50", and writes each account's balance at the end of each day. */
public class Balances extends Configured implements Tool {

    /** The key. It holds the day as well as the account, because the shuffle sorts only keys. */
    public static class AccountDay implements WritableComparable<AccountDay> {
        private String account;
        private LocalDate day;

        /** Hadoop makes an empty key with this constructor, and then fills it with readFields. */
        public AccountDay() {}

        public AccountDay(String account, LocalDate day) {
            this.account = account;
            this.day = day;
        }

        @Override
        public void write(DataOutput out) throws IOException {
            out.writeUTF(account);
            out.writeLong(day.toEpochDay());
        }

        /** Reads the same fields as write, in the same order. */
        @Override
        public void readFields(DataInput in) throws IOException {
            account = in.readUTF();
            day = LocalDate.ofEpochDay(in.readLong());
        }

        /** The shuffle's order: by account, and within an account from the earliest day on. */
        @Override
        public int compareTo(AccountDay other) {
            int byAccount = account.compareTo(other.account);
            return byAccount != 0 ? byAccount : day.compareTo(other.day);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof AccountDay && compareTo((AccountDay) other) == 0;
        }

        @Override
        public int hashCode() {
            return 31 * account.hashCode() + day.hashCode();
        }

        /** This is how the key appears in a part file. */
        @Override
        public String toString() {
            return account + "\t" + day;
        }
    }

    /** Sends all of an account's days to one reducer. */
    public static class AccountPartitioner extends Partitioner<AccountDay, LongWritable> {
        @Override
        public int getPartition(AccountDay key, LongWritable cents, int reducers) {
            // A hash can be negative, and so can its remainder by %.
            return Math.floorMod(key.account.hashCode(), reducers);
        }
    }

    /** Gives all of an account's days to one call of reduce. */
    public static class SameAccount extends WritableComparator {
        public SameAccount() {
            super(AccountDay.class, true);
        }

        @Override
        @SuppressWarnings("rawtypes")
        public int compare(WritableComparable one, WritableComparable other) {
            return ((AccountDay) one).account.compareTo(((AccountDay) other).account);
        }
    }

    /** Turns a line into ((account, day), amount). Amounts are whole cents, so that sums are exact in any order. */
    public static class PaymentMapper extends Mapper<LongWritable, Text, AccountDay, LongWritable> {
        // The three fields may have quotes and spaces around them.
        private static final Pattern PAYMENT = Pattern.compile(
                "\ufeff? *(?:\"(?<quoted>(?:[^\"\t]|\"\")+)\"|(?<plain>[^ \",;\uff0c\t][^,;\uff0c\t]*)) *[,;\uff0c\t]"
                        + "[ \"]*(?<year>\\d{4})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)[ \"]*[,;\uff0c\t]"
                        + "[ \"]*(?<amount>[-+]?\\d+(?:\\.\\d\\d?)?)[\\s\"]*");
        private static final Pattern BLANK = Pattern.compile("[\ufeff\\s,;\uff0c\"]*");

        @Override
        protected void map(LongWritable offset, Text value, Context context) throws IOException, InterruptedException {
            String line = value.toString();
            if (BLANK.matcher(line).matches()) {
                return;
            }
            if (line.chars().noneMatch(Character::isDigit)) {
                System.err.println("skipped '" + line + "': it has no digit");
                context.getCounter("Input", "Skipped lines").increment(1);
                return;
            }
            Matcher payment = PAYMENT.matcher(line);
            if (!payment.matches()) {
                throw new IOException("Expected a payment such as ann,2024-03-01,-12.50 but read: " + line);
            }
            String quoted = payment.group("quoted");
            String account = quoted == null ? payment.group("plain") : quoted.replace("\"\"", "\"");
            LocalDate day = LocalDate.of(
                    Integer.parseInt(payment.group("year")),
                    Integer.parseInt(payment.group("month")),
                    Integer.parseInt(payment.group("day")));
            long cents = new BigDecimal(payment.group("amount")).movePointRight(2).longValueExact();
            context.write(new AccountDay(account.trim(), day), new LongWritable(cents));
        }
    }

    /** Adds up one account's amounts, which arrive by day, and writes the balance whenever a day ends. */
    public static class BalanceReducer extends Reducer<AccountDay, LongWritable, AccountDay, Text> {
        @Override
        protected void reduce(AccountDay key, Iterable<LongWritable> amounts, Context context)
                throws IOException, InterruptedException {
            long balance = 0;
            LocalDate day = key.day;
            for (LongWritable cents : amounts) {
                // Hadoop reads each value's own key into the same object, so key.day moves on during this loop.
                if (!key.day.equals(day)) {
                    context.write(new AccountDay(key.account, day), money(balance));
                    day = key.day;
                }
                balance = Math.addExact(balance, cents.get());
            }
            context.write(new AccountDay(key.account, day), money(balance));
        }

        private static Text money(long cents) {
            return new Text(BigDecimal.valueOf(cents, 2).toPlainString());
        }
    }

    @Override
    public int run(String[] args) throws Exception {
        if (args.length != 2) {
            System.err.println("Usage: Balances [-D name=value]... INPUT[,INPUT...] OUTPUT");
            return 2;
        }
        Job job = Job.getInstance(getConf(), getConf().get("mapreduce.job.name", "balances-java"));
        job.setJarByClass(Balances.class);
        job.setMapperClass(PaymentMapper.class);
        job.setMapOutputKeyClass(AccountDay.class);
        job.setMapOutputValueClass(LongWritable.class);
        job.setPartitionerClass(AccountPartitioner.class);
        job.setGroupingComparatorClass(SameAccount.class);
        job.setReducerClass(BalanceReducer.class);
        job.setOutputKeyClass(AccountDay.class);
        job.setOutputValueClass(Text.class);
        FileInputFormat.addInputPaths(job, args[0]);
        FileOutputFormat.setOutputPath(job, new Path(args[1]));
        return job.waitForCompletion(true) ? 0 : 1;
    }

    public static void main(String[] args) throws Exception {
        System.exit(ToolRunner.run(new Balances(), args));
    }
}
