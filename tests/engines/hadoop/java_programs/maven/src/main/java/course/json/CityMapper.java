package course.json;

import com.google.gson.JsonParser;
import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** 取出每条记录的城市。 */
public class CityMapper extends Mapper<Object, Text, Text, IntWritable> {
  @Override
  public void map(Object at, Text line, Context out) throws IOException, InterruptedException {
    String city = JsonParser.parseString(line.toString()).getAsJsonObject().get("city").getAsString();
    out.write(new Text(city + "市"), new IntWritable(1));
  }
}
