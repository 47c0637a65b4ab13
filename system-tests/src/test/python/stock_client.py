"""Prints the record in the file `ours`, and writes it to `theirs` under a later schema, with confluent-kafka alone."""

import json
import sys
from pathlib import Path

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

url, user, topic = sys.argv[1:]
registry = SchemaRegistryClient({"url": url, "basic.auth.user.info": user})
context = SerializationContext(topic, MessageField.VALUE)

ours = Path("ours").read_bytes()
record = AvroDeserializer(registry)(ours, context)
print(json.dumps(record))

schema = json.loads(registry.get_schema(int.from_bytes(ours[1:5], "big")).schema_str)
schema["fields"].insert(0, {"name": "ticket", "type": "string", "default": ""})
Path("theirs").write_bytes(AvroSerializer(registry, json.dumps(schema))({**record, "ticket": "new"}, context))
