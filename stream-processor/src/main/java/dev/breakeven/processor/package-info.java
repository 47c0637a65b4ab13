/** The Quarkus application around the topology: its settings, its health, and the list of loops. */
@NullMarked
package dev.breakeven.processor;

import org.jspecify.annotations.NullMarked;
