/** A broker, processors, a sink and runtimes as child processes of this one, on loopback. */
@NullMarked
package dev.breakeven.cli.cluster;

import org.jspecify.annotations.NullMarked;
