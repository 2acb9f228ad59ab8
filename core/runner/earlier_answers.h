#pragma once

#include "engines/adapter.h"
#include "probes/plan.h"
#include "runner/run_context.h"
#include "store/recorder.h"

namespace neartie {

/// What a run has recorded, as one start sees it.
class RecordedEarlierAnswers : public EarlierAnswers {
public:
    RecordedEarlierAnswers(const RunContext& context, Adapter& adapter, StartId start)
        : m_recorder(context.recorder), m_baseline(context.baseline), m_adapter(adapter), m_start(start) {}

    PayloadPtr solo(PromptId prompt) const override;
    PayloadPtr reference(PromptId prompt) const override;
    std::set<std::string> texts(PromptId prompt, std::string_view step) const override;
    bool wasSent(PromptId prompt, std::string_view step) const override;
    std::vector<int> tokenize(const std::string& text) const override { return m_adapter.tokenize(text); }

private:
    const Recorder& m_recorder;
    const Recording* m_baseline;
    Adapter& m_adapter;
    StartId m_start;
};

} // namespace neartie
