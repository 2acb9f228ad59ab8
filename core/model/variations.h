#pragma once

#include "base/clock.h"
#include "model/study.h"

#include <span>

namespace neartie {

/// The study with its sweep written out: an arm for each value, or for `prompt_tokens` a prompt for each.
Study expandSweep(Study study);

/// Begins a switch that takes a flag or a variable away, as in "without --spec-default".
inline constexpr std::string_view Without = "without";
/// Begins a switch that sets a field of every request, as in "request.num_batch=31".
inline constexpr std::string_view RequestField = "request.";
/// The switch that gives a server the invariant kernels. Its last word alone does the same.
inline constexpr const char* InvariantSwitch = "neartie invariant";
std::string switchThatRemoves(std::string_view name);
/// Whether the switch does only that.
bool isRemoval(std::string_view text);
/// Such a switch holds no secret.
bool holdsNoValue(std::string_view text);
/// Whether the arm is a trial that only takes things away from the control.
bool onlyRemoves(const Arm& arm);

/// The arm with these words: NAME=value goes into its environment, `Without` removes the flag or the variable that is
/// named next, `RequestField` sets a field, `InvariantSwitch` sets `invariant`, and the rest goes to the end of its
/// command.
Arm withSwitches(Arm arm, std::span<const std::string> words);

/// The arm with no more than this time between SIGTERM and SIGKILL. An arm with a stop command keeps its own time,
/// because killing that command could leave the server running.
Arm stoppingWithin(std::optional<Seconds> longest, Arm arm);
/// The control with these switches, each of which is flags or NAME=value.
Arm trialOf(Arm control, std::vector<std::string> switches);

/// The study as the user gave it, without the prompts and trials that an investigation added.
Study givenPartOf(Study study);

/// The reverse: `given`, with what an investigation added to `investigated`. Every trial keeps its place.
Study withAdditionsOf(const Study& investigated, Study given);

/// Whether the arm has these flags, or this NAME=value, already. For a removal: whether it lacks what is named.
bool hasSwitch(const Arm& arm, std::string_view text);

/// Whether its command, environment or edits have this text.
bool mentions(const Arm& arm, std::string_view placeholder);

/// The same prompt, after enough generated words to make it about this many tokens long.
Prompt paddedTo(Prompt prompt, int tokens);
/// The same prompt, with words before its first message.
Prompt prefixed(Prompt prompt, const std::string& words);

} // namespace neartie
