#pragma once

#include "base/facts.h"
#include "base/json.h"
#include "masking/harmless.h"
#include "masking/study_fields.h"

#include <optional>

namespace neartie {

/// The value of a flag, a variable, a header, a part of a URL or a JSON field.
struct NamedValue {
    std::string name; ///< Empty for a plain word of a command.
    std::string value;
    Sensitivity sensitivity = Sensitivity::Harmless;
    std::string lead; ///< The word before it. In a log, a short value is recognised only after this.
};

/// Each gives what is to stand in the place of its argument.
struct MaskingRules {
    std::function<std::string(const NamedValue&)> value;
    std::function<std::string(std::string_view)> label, prompt;
};

/// Takes commands, URLs and requests apart into their values, and puts them together again with what the rules give for
/// each. Names are never touched. What it cannot take apart simply, it treats as one unknown value.
class Rewriter {
public:
    explicit Rewriter(MaskingRules rules) : m_rules(std::move(rules)) {}

    Study study(Study study) const;
    /// Empty if the fact is plain text, and no command, URL or environment.
    std::optional<std::string> fact(const Fact& fact) const;
    /// A body in which nothing changes keeps its bytes.
    std::string request(const std::string& body, const std::string& name = {}) const;
    std::string route(std::string_view path, std::string_view host = {}) const;
    /// Rewrites the URLs, addresses and paths that stand in free text.
    std::string places(std::string_view text) const;
    std::string host(std::string_view name) const;
    std::string url(std::string_view text) const;
    std::string header(std::string_view name, std::string_view text) const;

private:
    void field(const StudyField& field) const;
    std::string substitute(std::string_view name, std::string_view value, Sensitivity sensitivity,
                           std::string_view lead) const;
    std::string secret(std::string_view name, std::string_view text, std::string_view lead) const;
    std::string value(std::string_view name, std::string_view text, int depth = 0) const;
    void settings(Json& json, const std::string& name, int depth) const;
    void requestField(Json& json, const std::string& name) const;
    std::string path(std::string_view text) const;

    void command(std::span<std::string> words, int depth = 0) const;
    std::string argument(std::string_view word, int depth) const;
    std::string script(std::string_view text, int depth = 0) const;
    void options(std::span<std::string> words, StudyField::Kind kind) const;

    MaskingRules m_rules;
};

} // namespace neartie
