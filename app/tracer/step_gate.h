#pragma once

#include <filesystem>

namespace neartie::preload::tracer {

/// Holds the server still while Neartie sends it a request, so that the request joins at a chosen step. Which requests
/// share a step is otherwise a race. docs/trace.md describes the files.
class StepGate {
public:
    explicit StepGate(std::filesystem::path folder) : m_folder(std::move(folder)) {}

    /// The label of the round that is being sent, or -1 before the first.
    int round();
    /// Counts the rows of logits that a step has given, and waits if Neartie has ordered a hold at that count.
    void pass(std::size_t outputs);

private:
    std::filesystem::path m_folder;
    int m_round = -1;
    std::size_t m_outputs = 0; ///< In this round.
    long m_lastOrder = -1;
};

} // namespace neartie::preload::tracer
