/** Commands that look at Kafka itself, and prepare it. */
@NullMarked
package dev.breakeven.cli.kafka;

import org.jspecify.annotations.NullMarked;
