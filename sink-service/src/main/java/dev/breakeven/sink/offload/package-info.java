/** Decisions that arrive over HTTP, from programs without a Kafka client. */
@NullMarked
package dev.breakeven.sink.offload;

import org.jspecify.annotations.NullMarked;
