#!/usr/bin/env bash
# Runs Spark with Sedona on this machine: two executors and Spark Connect, on loopback only.
# With no argument it runs until interrupted. With a command, it runs that against the cluster and then stops.
set -euo pipefail
cd "$(dirname "$0")/.."

spark=4.0.1
jars=(org.apache.sedona:sedona-spark-shaded-4.0_2.13:1.8.0 org.datasyslab:geotools-wrapper:1.8.0-33.1)
port=${SEDONA_PORT:-15002}
home=$PWD/.tools/sedona

for program in java mvn python3; do
  command -v $program >/dev/null || { echo "$program is missing. Install Java 17 or 21, Maven and Python 3." >&2; exit 1; }
done
answers() { (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; }
if answers; then
  echo "Port $port is in use. Stop what listens there, or set SEDONA_PORT." >&2
  exit 1
fi

[ -x "$home/python/bin/pip" ] || python3 -m venv "$home/python"
compgen -G "$home/python/lib/*/site-packages/pyspark-$spark*" >/dev/null ||
  "$home/python/bin/pip" install --quiet --no-compile --no-deps "pyspark==$spark"
classpath=
for jar in "${jars[@]}"; do
  IFS=: read -r _ name version <<<"$jar"
  [ -f "$home/jars/$name-$version.jar" ] || mvn --quiet --batch-mode dependency:copy -Dartifact="$jar" -DoutputDirectory="$home/jars"
  classpath+=${classpath:+:}$home/jars/$name-$version.jar
done

SPARK_HOME=$(echo "$home"/python/lib/*/site-packages/pyspark)
export SPARK_HOME SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1
state=$(mktemp -d)
# Three JVMs that each optimise and collect in the background would starve a small machine.
light="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"
# In a process group of its own, the executors can be stopped with it.
set -m
"$SPARK_HOME/bin/spark-submit" --class org.apache.spark.sql.connect.service.SparkConnectServer --name alidade \
  --master 'local-cluster[2,1,1536]' --driver-memory 2g --executor-memory 1536m \
  --driver-java-options "$light" --conf spark.executor.extraJavaOptions="$light" \
  --driver-class-path "$classpath" --conf spark.executor.extraClassPath="$classpath" \
  --conf spark.connect.grpc.binding.address=127.0.0.1 --conf spark.connect.grpc.binding.port="$port" \
  --conf spark.driver.host=127.0.0.1 --conf spark.ui.port=$((port + 1)) --conf spark.master.rest.enabled=false \
  --conf spark.sql.extensions=org.apache.sedona.sql.SedonaSqlExtensions \
  --conf spark.serializer=org.apache.spark.serializer.KryoSerializer \
  --conf spark.kryo.registrator=org.apache.sedona.core.serde.SedonaKryoRegistrator \
  --conf spark.task.reaper.enabled=true --conf spark.task.reaper.pollingInterval=1s --conf spark.task.reaper.killTimeout=5s \
  --conf spark.sql.shuffle.partitions=4 --conf spark.sql.warehouse.dir="$state/warehouse" --conf spark.local.dir="$state" \
  spark-internal >"$home/spark.log" 2>&1 </dev/null &
server=$!
set +m
trap 'kill -- -$server 2>/dev/null; wait $server || true; rm -rf "$state"' EXIT

until answers; do
  kill -0 $server 2>/dev/null || { echo "Spark did not start. $home/spark.log says why." >&2; exit 1; }
  sleep 1
done
if [ $# -gt 0 ]; then
  SEDONA_TEST_ADDRESS=127.0.0.1:$port SEDONA_TEST_UI=127.0.0.1:$((port + 1)) "$@"
else
  echo "Sedona is at sc://127.0.0.1:$port, which \`alidade source add\` takes. Ctrl-C stops it."
  wait $server
fi
