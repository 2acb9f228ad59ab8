#include "capture/proxy.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/patterns.h"
#include "base/text.h"
#include "capture/har_file.h"
#include "capture/upstream.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/chunk_encode.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <atomic>
#include <list>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

namespace neartie {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Socket = asio::ip::tcp::socket;
using ErrorCode = boost::system::error_code;

/// A client takes such an event for the end of a stream, and does not wait for the body to end.
bool holdsLastEvent(std::string_view bytes) {
    static const Pattern last(
        R"re((?m)^data: ?\[DONE\]|^event: ?(?:message_stop|response\.(?:completed|incomplete))|"(?:done|stop)": ?true)re");
    return last.occursIn(bytes);
}

/// The requests of one client, one after another.
class ClientConnection {
public:
    ClientConnection(Socket& socket, const Endpoint& server, std::function<void(Passage)> store)
        : m_socket(socket), m_server(server), m_upstream(server), m_store(std::move(store)) {}

    /// False if the connection is to be closed.
    bool serveNext() {
        http::request_parser<http::string_body> parser;
        parser.header_limit(256 * 1024);
        parser.body_limit(LargestCapturedBody);
        http::read_header(m_socket, m_buffer, parser, m_failure);
        if (!m_failure && boost::beast::iequals(parser.get()[http::field::expect], "100-continue"))
            send("HTTP/1.1 100 Continue\r\n\r\n");
        if (!m_failure)
            http::read(m_socket, m_buffer, parser, m_failure);
        if (m_failure == http::error::end_of_stream ||
            (m_failure && m_failure.category() != make_error_code(http::error::body_limit).category()))
            return false;

        http::request<http::string_body>& request = parser.get();
        Passage passage = passageOf(request);
        if (m_failure == http::error::body_limit) {
            passage.request = {.headers = passage.request.headers, .size = LargestCapturedBody + 1};
            passage.status = 413;
            passage.error = fmt::format(
                "the request's body is larger than {} MiB, so neartie record did not pass it on. Send this request to the server itself",
                LargestCapturedBody / MiB);
            m_store(passage);
            return refuse(413, passage.error);
        }
        if (m_failure)
            return refuse(400, "neartie record speaks plain HTTP/1.1, and could not read this request: " +
                                   m_failure.message());
        if (!request.target().starts_with("/"))
            return refuse(
                400,
                "neartie record stands in for one server. Give its address as the client's base URL, and not as HTTP_PROXY");
        return forward(std::move(passage), request.version() == 11, request.keep_alive());
    }

private:
    Passage passageOf(http::request<http::string_body>& request) const {
        const auto now = std::chrono::system_clock::now().time_since_epoch();
        Passage passage{.method = std::string(request.method_string()),
                        .url = m_server.urlOf(std::string(request.target())),
                        .beganUs = std::chrono::duration_cast<std::chrono::microseconds>(now).count()};
        passage.request.size = request.body().size();
        passage.request.body = std::move(request.body());
        // Without Accept-Encoding the server does not compress, so its replies can be masked and read.
        for (const auto& field : request)
            if (const std::string name(field.name_string());
                !isHopByHop(name) && !isAmong(lowercase(name), " host expect accept-encoding "))
                passage.request.headers.push_back({name, std::string(field.value())});
        return passage;
    }

    bool send(std::string_view bytes) {
        asio::write(m_socket, asio::buffer(bytes), m_failure);
        return !m_failure;
    }

    /// Whether the socket has this event within so many milliseconds.
    bool has(short event, int milliseconds) const {
        pollfd watched{m_socket.native_handle(), event, 0};
        return poll(&watched, 1, milliseconds) > 0;
    }

    /// Answers in the form in which OpenAI's clients show an error, and gives false.
    bool refuse(unsigned status, const std::string& reason) {
        http::response<http::string_body> reply(
            static_cast<http::status>(status), 11,
            dumpJson({{"error", {{"message", reason + "."}, {"type", "neartie_record"}}}}));
        reply.set(http::field::content_type, "application/json");
        reply.keep_alive(false);
        reply.prepare_payload();
        http::write(m_socket, reply, m_failure);
        // A client reads the reply only when it has sent its whole body, and closing before that would reset it.
        shutdown(m_socket.native_handle(), SHUT_WR);
        std::vector<char> unread(MiB);
        for (const Clock::time_point began = Clock::now(); !m_failure && secondsSince(began) < 30 && has(POLLIN, 2000);)
            m_socket.read_some(asio::buffer(unread), m_failure);
        return false;
    }

    bool forward(Passage passage, bool takesChunks, bool keepAlive) {
        const Clock::time_point began = Clock::now();
        http::response<http::empty_body> head;
        std::optional<std::size_t> length;
        std::string lastBytes;
        const auto sendHead = [&] {
            passage.secondsToFirstByte = secondsSince(began);
            head.result(static_cast<unsigned>(passage.status));
            for (const auto& [name, value] : passage.reply.headers)
                head.insert(name, value);
            if (passage.method == "HEAD" || passage.status == 204 || passage.status == 304)
                length = 0;
            else if (head.has_content_length())
                length = std::strtoull(std::string(head[http::field::content_length]).c_str(), nullptr, 10);
            head.keep_alive(keepAlive && (length || takesChunks));
            if (!length && takesChunks)
                head.chunked(true);
            http::response_serializer<http::empty_body> serializer(head);
            http::write_header(m_socket, serializer, m_failure);
            return !m_failure;
        };
        const auto sendBody = [&](std::string_view bytes) {
            passage.reply.size += bytes.size();
            passage.reply.body += bytes.substr(0, LargestCapturedBody - passage.reply.body.size());
            if (!lastBytes.empty() || passage.reply.size == length || holdsLastEvent(bytes))
                lastBytes += bytes;
            else
                sendPiece(bytes, head.chunked());
            return !m_failure;
        };
        const std::string trouble =
            m_upstream.send(passage, {sendHead, sendBody, [this] { return !has(POLLRDHUP, 0); }});
        passage.seconds = secondsSince(began);
        const bool isWhole = trouble.empty();
        if (!isWhole)
            passage.error = m_failure || has(POLLRDHUP, 0) ? "the client hung up, or the capture was ended" : trouble;
        else if (passage.reply.size > passage.reply.body.size())
            passage.error = fmt::format("only the first {} MiB of the reply were kept", LargestCapturedBody / MiB);
        const bool answered = passage.status != 0;
        m_store(std::move(passage));
        if (!answered)
            return refuse(502, "neartie record could not reach the server: " + trouble);
        sendPiece(lastBytes, head.chunked());
        // If the server broke off, the client must see that too.
        if (isWhole && head.chunked())
            asio::write(m_socket, http::make_chunk_last(), m_failure);
        return isWhole && !m_failure && head.keep_alive();
    }

    void sendPiece(std::string_view bytes, bool asChunk) {
        if (asChunk && !bytes.empty())
            asio::write(m_socket, http::make_chunk(asio::buffer(bytes)), m_failure);
        else
            send(bytes);
    }

    Socket& m_socket;
    const Endpoint& m_server;
    Upstream m_upstream;
    std::function<void(Passage)> m_store;
    boost::beast::flat_buffer m_buffer;
    ErrorCode m_failure;
};

asio::ip::tcp::acceptor listenerFor(asio::io_context& context, const Endpoint& server, int port) {
    if (server.loopback && server.port == port)
        throw Error(fmt::format("Port {} is the server's own. Choose another to listen on.", port));
    try {
        return {context, {asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(port)}};
    } catch (const boost::system::system_error& failure) {
        throw Error(fmt::format("Cannot listen on port {}: {}. Choose another.", port, failure.code().message()));
    }
}

} // namespace

struct Proxy::State {
    struct Client {
        explicit Client(Socket accepted) : socket(std::move(accepted)) {}
        Socket socket;
        std::atomic_bool ended = false;
        std::jthread thread;
    };

    explicit State(ProxyOptions given)
        : options(std::move(given)), server(Endpoint::parse(options.serverUrl)),
          listener(listenerFor(context, server, options.port)), file(options.out) {
        // Servers that Neartie starts meanwhile must not hold on to the port.
        fcntl(listener.native_handle(), F_SETFD, FD_CLOEXEC);
    }

    void acceptClients(const std::stop_token& stop) {
        const std::stop_callback wake(stop, [this] { shutdown(listener.native_handle(), SHUT_RDWR); });
        std::list<Client> clients;
        while (!stop.stop_requested()) {
            const int descriptor = accept4(listener.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
            clients.remove_if([](const Client& each) { return each.ended.load(); });
            if (descriptor < 0) {
                // There may be no descriptor left until another client has ended.
                std::this_thread::sleep_for(std::chrono::milliseconds(10));
                continue;
            }
            Client& client = clients.emplace_back(Socket(context, asio::ip::tcp::v4(), descriptor));
            client.thread = std::jthread([this, &client] { serve(client); });
        }
        for (Client& client : clients)
            shutdown(client.socket.native_handle(), SHUT_RDWR);
    }

    void serve(Client& client) {
        try {
            client.socket.set_option(asio::ip::tcp::no_delay(true));
            ClientConnection connection(client.socket, server, [this](Passage passage) { store(std::move(passage)); });
            while (connection.serveNext()) {
            }
        } catch (const std::exception& failure) {
            options.lost(failure.what());
        }
        shutdown(client.socket.native_handle(), SHUT_RDWR);
        client.ended = true;
    }

    void store(Passage passage) {
        try {
            passage = withoutSecrets(std::move(passage));
            file.append(passage);
            options.stored(passage);
        } catch (const Error& failure) {
            options.lost(failure.what());
        }
    }

    ProxyOptions options;
    Endpoint server;
    asio::io_context context;
    asio::ip::tcp::acceptor listener;
    HarFile file;
    std::jthread acceptor;
};

Proxy::Proxy(ProxyOptions options) : m_state(std::make_unique<State>(std::move(options))) {
    m_state->acceptor =
        std::jthread([state = m_state.get()](const std::stop_token& stop) { state->acceptClients(stop); });
}

Proxy::~Proxy() = default;

std::string Proxy::url() const {
    return fmt::format("http://127.0.0.1:{}", m_state->listener.local_endpoint().port());
}

} // namespace neartie
