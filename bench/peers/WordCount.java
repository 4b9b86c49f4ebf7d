import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Usage: WordCount IN OUT CORES. Hadoop's own mapper and reducer on its local runner. */
public class WordCount {
  public static void main(String[] args) throws Exception {
    var settings = new Configuration();
    settings.set("hadoop.tmp.dir", args[1] + ".tmp");
    settings.set("mapreduce.local.map.tasks.maximum", args[2]);
    settings.setInt("mapreduce.client.completion.pollinterval", 50);
    var job = Job.getInstance(settings);
    TextInputFormat.setInputPaths(job, new Path(args[0]));
    TextInputFormat.setMinInputSplitSize(job, 128 << 20); // as on HDFS
    TextOutputFormat.setOutputPath(job, new Path(args[1]));
    job.setMapperClass(TokenCounterMapper.class);
    job.setCombinerClass(IntSumReducer.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }
}
