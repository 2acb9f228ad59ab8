#include "support/payloads.h"

#include "replies/reply.h"
#include "support/paths.h"

namespace neartie::test {

PayloadPtr payloadOf(const std::vector<Top>& positions, const std::string& ending) {
    PayloadBuilder builder;
    const auto spelling = [](int id) { return " t" + std::to_string(id); };
    const auto logprob = [](double value) { return Logprob::exactly(static_cast<float>(value)); };
    for (const Top& top : positions) {
        builder.addToken(top[0].first, spelling(top[0].first), logprob(top[0].second));
        builder.appendText(spelling(top[0].first));
        for (const auto& [id, value] : top)
            builder.addTop(id, spelling(id), logprob(value));
    }
    builder.setEnding(ending);
    return std::move(builder).build();
}

PayloadPtr textOnly(const std::string& text) {
    PayloadBuilder builder;
    builder.appendText(text);
    return std::move(builder).build();
}

Answer recordedReply(const std::string& name) {
    return parseReply(readFile(fixture("replies") / name)).answer;
}

} // namespace neartie::test
