#pragma once

#include "base/json.h"
#include "http/client.h"
#include "model/prompt_json.h"
#include "model/recording.h"
#include "model/request.h"

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace neartie {

struct WireRequest {
    std::string route;
    std::string body;
};

/// How an adapter reaches its server. The runner supplies it, and it is used only between rounds.
struct Connection {
    std::function<HttpReply(const std::string& route, std::optional<std::string> body)> send;
    std::string apiPath;
    std::string model; ///< The arm's, if it names one.

    /// The reply's JSON, or null unless the status was 200.
    Json get(const std::string& route) const;
    Json post(const std::string& route, const Json& body) const;
    /// The reply's body, or nothing unless the status was 200.
    std::string text(const std::string& route) const;
};

/// One engine's protocol, for one start. It never sends a request that generates.
class Adapter {
public:
    explicit Adapter(Connection connection) : m_connection(std::move(connection)) {}
    virtual ~Adapter() = default;

    virtual Capabilities capabilities() const { return {}; }
    virtual Facts facts() const = 0;
    /// Shown if the server says that it is working on nothing.
    virtual Witness idle() const { return Witness::Unknown; }

    /// For an engine that tells in a header what others tell in the body.
    virtual void readHeaders(const HttpReply&, ServerCounts&) const {}
    /// The ids of a text by itself, and of a request's prompt as the model reads it. Empty if the engine cannot tell.
    virtual std::vector<int> tokenize(const std::string& /*text*/) { return {}; }
    virtual std::vector<int> promptTokens(const Request&) { return {}; }

    /// The engine's body, with the study's `extra` merged in and without the fields that the server rejected.
    WireRequest build(const Request& request);
    /// Leaves out from now on an optional field that this error names, and says which. Empty if there is none.
    std::string dropRejectedField(const std::string& sentBody, const std::string& error);

protected:
    /// Fills in the body and gives its route.
    virtual std::string compose(const Request& request, Json& body) = 0;
    /// Moves fields of the study's `extra` to where the engine reads them.
    virtual Json placeExtra(Json extra, const Json& body) const;

    const Connection& connection() const { return m_connection; }

private:
    Connection m_connection;
    std::set<std::string> m_rejected;
};

bool isChat(const Request& request);
/// Tools, a response format and pictures cannot be put in a rendered prompt.
bool needsChatRoute(const Request& request);
/// The ids in a tokenizer's reply.
std::vector<int> idsIn(const Json& reply);
/// The study's `extra`, as an object.
Json extraOf(const RequestSettings& settings);
/// `extra`, with these fields moved into the object `name`. Outside it, the server would silently ignore them.
Json nestedUnder(const char* name, Json extra, std::initializer_list<const char*> fields);
/// Adds nothing for a null.
void addFact(Facts& facts, const char* name, const Json& value);

} // namespace neartie
