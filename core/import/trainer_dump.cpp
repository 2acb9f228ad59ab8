#include "import/trainer_dump.h"

#include "base/error.h"
#include "base/json_values.h"
#include "evidence/comparison.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace neartie {
namespace {

/// The names under which a framework holds its arrays.
struct DumpLayout {
    RlFramework framework;
    const char* rollout;
    const char* trainer;
    const char* ids;
    std::array<const char*, 2> masks; ///< A token counts if no mask that is there has 0 for it.
    std::size_t firstPosition = 0;    ///< NeMo RL's arrays begin with the prompt, whose first token nothing predicts.
};

// verl and slime share a name for the rollout, so the trainer's tells them apart.
constexpr std::array DumpLayouts{
    DumpLayout{RlFramework::NemoRl,
               "generation_logprobs",
               "prev_logprobs",
               "token_ids",
               {"token_loss_mask", "sample_loss_mask"},
               1},
    DumpLayout{RlFramework::Verl, "rollout_log_probs", "old_log_probs", "responses", {"response_mask", ""}},
    DumpLayout{RlFramework::Trl,
               "sampling_per_token_logps",
               "old_per_token_logps",
               "completion_ids",
               {"completion_mask", "tool_mask"}},
    DumpLayout{RlFramework::Slime, "rollout_log_probs", "log_probs", "tokens", {"loss_masks", "loss_mask"}},
};

/// One sequence of a record that holds a batch, or else the record's only one.
class DumpedSequence {
public:
    DumpedSequence(const Json& record, std::optional<std::size_t> row) : m_record(record), m_row(row) {}

    const Json& operator[](const char* key) const {
        return m_row ? element(member(m_record, key), *m_row) : member(m_record, key);
    }

private:
    const Json& m_record;
    std::optional<std::size_t> m_row;
};

bool isMasked(const DumpedSequence& sequence, const DumpLayout& layout, std::size_t position) {
    return position < layout.firstPosition || std::ranges::any_of(layout.masks, [&](const char* key) {
               const Json& flag = sequence[key].is_array() ? element(sequence[key], position) : sequence[key];
               return flag == false || numberOf(flag) == 0.0;
           });
}

void checkLengths(const DumpedSequence& sequence, const DumpLayout& layout, std::size_t index) {
    for (const char* key : {layout.rollout, layout.trainer, layout.masks[0], layout.masks[1]}) {
        const bool required = key == layout.rollout || key == layout.trainer;
        if (sequence[key].is_array() ? sequence[key].size() != sequence[layout.rollout].size() : required)
            throw Error(fmt::format(
                "In sequence {}, `{}` must be a list with a value for each token of `{}`. Write both for the same tokens.",
                index, key, layout.rollout));
    }
    // Padding has logprobs of 0 on one side only, so without a mask it would count as a mismatch.
    const bool unmasked = std::ranges::none_of(layout.masks, [&](const char* key) { return sequence[key].is_array(); });
    if (unmasked && layout.framework != RlFramework::Slime)
        throw Error(
            fmt::format("Sequence {} has no `{}`, so its padding cannot be told from its tokens. Write that array too.",
                        index, layout.masks[0]));
}

ReplyFile::Item itemOfSequence(const DumpedSequence& sequence, const DumpLayout& layout, const char* key,
                               std::size_t index) {
    const Json& logprobs = sequence[key];
    const Json& ids = sequence[layout.ids];
    // The ids may begin with the prompt's.
    const std::size_t offset = ids.size() - std::min(ids.size(), logprobs.size());
    PayloadBuilder payload;
    for (std::size_t position = 0; position < logprobs.size(); ++position) {
        const std::optional<double> value = numberOf(logprobs[position]);
        const Logprob logprob = isMasked(sequence, layout, position) ? Logprob::absent()
                                : value && !std::isnan(*value)       ? Logprob::fromPrinted(*value)
                                                                     : Logprob::null();
        const std::int64_t id = integerOf(element(ids, offset + position)).value_or(0);
        payload.addToken(static_cast<std::int32_t>(std::clamp<std::int64_t>(id, 0, INT32_MAX)), fmt::format("#{} ", id),
                         logprob);
    }
    return {fmt::format("sequence {}", index), {.outcome = Outcome::Whole, .payload = std::move(payload).build()}};
}

void addSequences(const Json& record, const DumpLayout& layout, std::vector<ReplyFile>& halves) {
    // Samples may be listed under a key, beside the step's number.
    if (!record.contains(layout.rollout) && member(record, "samples").is_array()) {
        for (const Json& sample : record["samples"])
            addSequences(sample, layout, halves);
        return;
    }
    const Json& rollout = member(record, layout.rollout);
    const bool isBatch = element(rollout, 0).is_array();
    if (isBatch && member(record, layout.trainer).size() != rollout.size())
        throw Error(fmt::format("`{}` and `{}` have different numbers of sequences. Write both for the same batch.",
                                layout.rollout, layout.trainer));
    for (std::size_t row = 0; row < (isBatch ? rollout.size() : 1); ++row) {
        const DumpedSequence sequence(record, isBatch ? std::optional(row) : std::nullopt);
        const std::size_t index = halves[0].items.size();
        checkLengths(sequence, layout, index);
        halves[1].paddingDiffers = halves[1].paddingDiffers || sequence[layout.rollout] != sequence[layout.trainer];
        halves[0].items.push_back(itemOfSequence(sequence, layout, layout.rollout, index));
        halves[1].items.push_back(itemOfSequence(sequence, layout, layout.trainer, index));
    }
}

/// A reply that lists more tokens than it generated has scored its prompt.
bool scoresItsPrompt(const ReplyFile& file) {
    const Answer& answer = file.items.front().answer;
    // SGLang's reader gives no count for a reply that only scored.
    const std::optional<std::int64_t>& generated = answer.counts.generatedTokens;
    return answer.payload->size() > 1 &&
           (generated ? *generated <= 1 : file.form.starts_with("SGLang") && answer.counts.promptTokens);
}

} // namespace

std::vector<ReplyFile> readTrainerDump(std::string_view text, const Path& file) {
    const auto hasRollout = [&](const DumpLayout& layout) { return hasJsonKey(text, layout.rollout); };
    const auto* const layout = std::ranges::find_if(
        DumpLayouts, [&](const DumpLayout& each) { return hasRollout(each) && hasJsonKey(text, each.trainer); });
    if (layout == DumpLayouts.end()) {
        if (const auto* const half = std::ranges::find_if(DumpLayouts, hasRollout); half != DumpLayouts.end())
            throw Error(fmt::format("{} has `{}`, but not the trainer's logprobs for the same tokens. Write `{}` too.",
                                    file.string(), half->rollout, half->trainer));
        return {};
    }
    std::vector<ReplyFile> halves{{.form = "logprobs of a dump", .part = "rollout", .framework = layout->framework},
                                  {.form = "logprobs of a dump", .part = "trainer", .framework = layout->framework}};
    forEachJsonValue(text, file, [&](const Json& record) { addSequences(record, *layout, halves); });
    if (halves[0].items.empty())
        throw Error(file.string() + " has no sequences. Write a batch that has some.");
    return halves;
}

bool alignRescoring(const ReplyFile& rollout, ReplyFile& rescoring) {
    if (rollout.items.size() != 1 || rescoring.items.size() != 1 || scoresItsPrompt(rollout) ||
        !scoresItsPrompt(rescoring))
        return false;
    const Payload& sampled = *rollout.items.front().answer.payload;
    Answer& answer = rescoring.items.front().answer;
    const Payload& scored = *answer.payload;
    // With `echo`, the server may have generated one more token.
    for (std::size_t extra = 0; extra <= 1 && sampled.size() > 0 && sampled.size() + extra <= scored.size(); ++extra) {
        const std::size_t offset = scored.size() - extra - sampled.size();
        PayloadBuilder cut;
        for (std::size_t at = offset;
             cut.size() < sampled.size() && sameToken(sampled, sampled.chosen(at - offset), scored, scored.chosen(at));
             ++at)
            cut.addToken(scored.chosen(at).id, scored.bytes(scored.chosen(at)), scored.chosen(at).logprob);
        if (cut.size() < sampled.size())
            continue;
        cut.appendText(sampled.text());
        cut.setEnding(sampled.ending());
        answer = {.outcome = Outcome::Whole, .payload = std::move(cut).build()};
        rescoring.form += ", rescored";
        return true;
    }
    throw Error(
        "One reply scores a prompt, but that does not end with the other reply's tokens. Score the rollout's prompt and its tokens, by their ids.");
}

} // namespace neartie
